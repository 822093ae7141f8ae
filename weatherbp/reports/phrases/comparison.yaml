# What the report of compare says.

en:
  kind: Comparison
  design: "Every entry was fitted on the same {folds} {scheme} folds, and scored on the same {count} forecasts issued from {first} to {last}."
  fold_schemes: {blocked: blocked, rolling: rolling, random: random}
  all_leads: "mean of leads to {lead}"
  one_lead: "{lead} ahead"
  best_of_all: "{variable}: {best} is best, and significantly better than every other."
  best_but: "{variable}: {best} is best, but its lead over {others} may be chance."
  best_untested: "{variable}: {best} is best, but the record is too short to tell that from chance."
  key: "± is the 95% interval of a gap on its own. p allows for testing every pair, and a gap is significant if it is below 0.05. Time is that of training one fold on one core."
  failed: "{entry} could not be trained, and is left out. {reason}"
  random_folds: Random folds put each case's neighbours in the training data, so these scores are optimistic, and most so for methods that memorise.
  horizons_differ: "The horizons differ, so only leads up to the shortest, {lead}, are scored."
  not_scored: "Not scored, since only some entries forecast it: {variables}."
  builtin_note: "* This entry blends in the built-in model, which has learnt from hundreds of other stations. The same entry with features.builtin=false learns from this record alone."
  own_rain_network: "Under {entries}, rain is forecast by a small perceptron with settings of its own."
  fixed_direction: "Whatever its method, every entry forecasts wind direction by the same kind of small network. So these differ only through the inputs, the horizon, the ensemble, the seed and the built-in model."
  star: "* with the built-in model, which has learnt from other stations"
  outside_note: "{entry} also has {sources}, which not every entry has."
  never_changed: "Not ranked, since its readings never changed: {variables}."
  entry: entry
  ahead: ahead
  behind: behind
  gap: "gap in {score}"
  p_alone: p, not adjusted
  bias: bias
  coverage: in the 80% band
  behind_best: behind the best
  time: time
  fold: "fold {number}"
  method: method
  also_knows: also knows
  members: members
  training_s: training (s)
  forecast_ms: a forecast (ms)
  knows: {builtin: built-in model, guidance: guidance, nearby: nearby stations}
  defaults: the default settings
  training_time: Training one fold
  gap_axis: "{score} above the best"
  worse: significantly worse
  maybe_level: best, or not told apart from it
  gaps: How far each is behind the best
  gaps_caption: Each dot is an entry's error less that of the best, and its bar is the 95% confidence interval of that gap. The figure at right is the error itself. An arrow marks a gap beyond the edge.
  rankings: The rankings
  rankings_caption: ± is the 95% interval of a gap on its own. p is the chance of so large a gap between two equally good entries, by the Diebold-Mariano test on blocks of days, and is adjusted by Holm's method for testing every pair. Below 0.05, the gap is significant. Time is that of training one fold on one core.
  errors: Error by lead
  errors_caption: Lower is better. Persistence may run off the chart.
  excess: Gap by lead
  excess_caption: By what share each error is above the least at that lead. The baselines may run off the chart.
  q2s: Q² by lead
  q2s_caption: The share of the variation that the forecast explains; 1 is perfect. The seasons alone earn a high Q², so what counts is the distance above climatology.
  every_pair: Every pair
  every_pair_caption: The same test for each two entries. The file differences.csv also has it at each lead.
  folds: Error by fold
  folds_caption: Each fold is a different stretch of weather, so compare within a column.
  entries: The entries
  entries_caption: Times are the median over the folds, on one core. Each member of an ensemble is fitted without a quarter of the training data, so an entry of one member never learns from that quarter. Below the table is what each entry sets.

vi:
  kind: So sánh
  design: "Mọi phương án được huấn luyện trên cùng {folds} phần chia {scheme}, và được đánh giá trên cùng {count} bản dự báo phát hành từ {first} đến {last}."
  fold_schemes: {blocked: theo khối, rolling: cuốn chiếu, random: ngẫu nhiên}
  all_leads: "trung bình các hạn đến {lead}"
  one_lead: "hạn {lead}"
  best_of_all: "{variable}: {best} tốt nhất, và hơn mọi phương án khác một cách có ý nghĩa thống kê."
  best_but: "{variable}: {best} tốt nhất, nhưng mức hơn so với {others} có thể do ngẫu nhiên."
  best_untested: "{variable}: {best} tốt nhất, nhưng chuỗi số liệu quá ngắn để loại trừ ngẫu nhiên."
  key: "± là khoảng tin cậy 95% của riêng từng chênh lệch. p đã hiệu chỉnh cho việc kiểm định mọi cặp; chênh lệch có ý nghĩa thống kê nếu p dưới 0,05. Giờ máy là thời gian huấn luyện một phần trên một lõi."
  failed: "Không huấn luyện được {entry}, nên phương án này bị loại. {reason}"
  random_folds: Cách chia ngẫu nhiên đưa các thời điểm lân cận vào số liệu huấn luyện, nên các điểm số này lạc quan, nhất là với phương pháp ghi nhớ mẫu.
  horizons_differ: "Các phương án có hạn tối đa khác nhau, nên chỉ đánh giá đến hạn ngắn nhất là {lead}."
  not_scored: "Không đánh giá, vì chỉ một số phương án có dự báo: {variables}."
  builtin_note: "* Phương án này kết hợp mô hình có sẵn, vốn đã học từ hàng trăm trạm khác. Với features.builtin=false, nó chỉ học từ chuỗi số liệu này."
  own_rain_network: "Với {entries}, mưa được dự báo bằng một mạng perceptron nhỏ có thiết lập riêng."
  fixed_direction: "Dù dùng phương pháp nào, mọi phương án đều dự báo hướng gió bằng cùng một loại mạng nhỏ. Vì vậy chúng chỉ khác nhau do đầu vào, hạn tối đa, tổ hợp, hạt giống ngẫu nhiên và mô hình có sẵn."
  star: "* có kết hợp mô hình có sẵn, vốn đã học từ các trạm khác"
  outside_note: "{entry} có dùng thêm {sources}, mà không phải phương án nào cũng có."
  never_changed: "Không xếp hạng, vì số liệu không hề thay đổi: {variables}."
  entry: phương án
  ahead: tốt hơn
  behind: kém hơn
  gap: "chênh lệch {score}"
  p_alone: p chưa hiệu chỉnh
  bias: độ lệch
  coverage: trong dải 80%
  behind_best: so với tốt nhất
  time: giờ máy
  fold: "phần {number}"
  method: phương pháp
  also_knows: dùng thêm
  members: số thành phần
  training_s: huấn luyện (s)
  forecast_ms: một dự báo (ms)
  knows: {builtin: mô hình có sẵn, guidance: mô hình số trị, nearby: trạm lân cận}
  defaults: thiết lập mặc định
  training_time: Huấn luyện một phần
  gap_axis: "{score} cao hơn phương án tốt nhất"
  worse: kém hơn có ý nghĩa thống kê
  maybe_level: tốt nhất, hoặc chưa phân biệt được
  gaps: Chênh lệch so với phương án tốt nhất
  gaps_caption: Mỗi chấm là sai số của một phương án trừ đi sai số của phương án tốt nhất; thanh ngang là khoảng tin cậy 95% của chênh lệch đó. Con số bên phải là chính sai số. Mũi tên chỉ chênh lệch vượt ra ngoài hình.
  rankings: Xếp hạng
  rankings_caption: ± là khoảng tin cậy 95% của riêng từng chênh lệch. p là xác suất có chênh lệch lớn như vậy giữa hai phương án tốt ngang nhau, theo kiểm định Diebold-Mariano trên các khối ngày, đã hiệu chỉnh Holm cho việc kiểm định mọi cặp. Nếu p dưới 0,05 thì chênh lệch có ý nghĩa thống kê. Giờ máy là thời gian huấn luyện một phần trên một lõi.
  errors: Sai số theo hạn dự báo
  errors_caption: Càng thấp càng tốt. Đường quán tính có thể nằm ngoài hình.
  excess: Chênh lệch theo hạn dự báo
  excess_caption: Mỗi sai số cao hơn sai số nhỏ nhất ở cùng hạn bao nhiêu phần trăm. Các dự báo đối chứng có thể nằm ngoài hình.
  q2s: Q² theo hạn dự báo
  q2s_caption: Tỉ lệ biến động mà dự báo giải thích được; 1 là hoàn hảo. Riêng chu kỳ mùa đã cho Q² cao, nên điều đáng kể là mức vượt trên khí hậu.
  every_pair: Từng cặp phương án
  every_pair_caption: Cùng kiểm định đó cho từng hai phương án. Tệp differences.csv còn có kết quả ở từng hạn dự báo.
  folds: Sai số theo từng phần
  folds_caption: Mỗi phần là một giai đoạn thời tiết khác nhau, nên hãy so sánh trong cùng một cột.
  entries: Các phương án
  entries_caption: Thời gian là trung vị của các phần, trên một lõi. Mỗi thành phần của tổ hợp bỏ ra một phần tư số liệu huấn luyện, nên phương án chỉ có một thành phần không học từ phần tư đó. Dưới bảng là thiết lập của từng phương án.
