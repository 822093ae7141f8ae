# Translations of what other packages say in English. An English entry is the very text that the code writes, with a
# {field} for each part that varies, and the first that matches is used. A test finds each of them in the code.

en:
  wind: wind
  hour: hour
  season: season
  impossible: impossible
  stuck: stuck
  spike: spike
  missing_marker: missing marker
  suspect: suspect
  trace: trace
  whole_period: the whole period
  last_days: "the last {count} days"
  one_row: "1 row"
  rows: "{count} rows"
  one_forecast: "1 forecast is"
  forecasts: "{count} forecasts are"
  climatology: climatology
  climatology_of: "the climatology of {labels}"

  no_unit: "No unit is stated, so took {guesses}; if that is wrong, set read.units."
  middle: "Each day's temperature is taken as the middle of its minimum and maximum."
  no_temperature: "{name} has no outdoor temperature; if it should, set read.columns.temperature."
  merged: "Merged {rows} with a repeated time, first at {time}."
  future: "Left out {rows} dated in the future, from {time} on."
  far: "Left out {rows} dated {date}, far from all the others."
  utc: >-
    The times are in UTC, which does not say when the station's days and nights are, so those are not forecast; set
    timezone, as in --set timezone=America/New_York, or longitude.

  in_folds: "In {count} of {folds} folds: {notice}"
  short_record: >-
    With under a year of data, climatology is the last 30 days' mean and the usual daily cycle.
  short_folds: >-
    {count} of {folds} folds left under a year to fit on, so their models know no seasons, and their climatology is
    the last 30 days' mean and the usual daily cycle.
  gap: "The gap was widened to the horizon, {horizon}, so that no scored value was fitted."
  above_climatology: "On held-out data this model's error is {share} above climatology's."
  not_saved: "This model was not saved, since the one in {path} does not lose to climatology."
  unread: "Not scored, since the data has no such column: {columns}."
  waiting: "{forecasts} not scored, since the data does not cover the time."
  in_sample: "{forecasts} in-sample, and left out."
  medians_stand_in: >-
    {forecasts} without a day's minimum and maximum, so those of the steps' medians stand in. They understate the day's
    range; 'weatherbp forecast --daily' gives the real ones.
  undated: "{name} has no issue times, so each forecast is taken to be from noon on the day before."
  read_as: "{name}: read {header} as {label} in {unit}."
  read_chance: "{name}: read {header} as the chance of {event}, as the settings define it."
  unknown_event: "The chance of {event} is not scored, since the settings' events have none of that name."
  no_runs: The guidance is not compared, since no scored forecast had a run that covers it.
  no_common: >-
    {name} is not compared, since it has no forecast that was issued on the same date as a scored one, of the same
    variable and for the same later time.
  newer: "Of two compared forecasts, that of {later} was usually {hours} hours newer than that of {earlier}."
  no_drift: "Drift was not judged, since that needs the station's trained model; name it with --model."
  fitted_climatology: >-
    There is under a year of data before the first forecast, so {subject} was fitted on data that includes the scored
    period. That makes it harder to beat.

  worse_than_mean: >-
    The network fits its own training data worse than their mean would. Give it more epochs or, if its neurons have
    saturated, a lower training.rate, network.slope or network.init_range.
  slow_descent: >-
    Gradient descent learnt next to nothing with training.rate {rate} and training.weight_decay {decay}. It usually
    needs a rate near 0.05 and no decay; see configs/textbook.yaml.
  small_batch: >-
    The network learnt next to nothing, since a training.batch of {batch} gives noisy updates. Raise it, or lower
    training.rate ({rate}) and training.weight_decay.
  straight_through: >-
    The activation has no useful derivative, so training used a straight-through one: 1 between −1 and 1, and 0
    beyond.
  evidence: >-
    The evidence set the weight decay: α = {alpha}, β = {beta}, and γ = {effective} effective weights of {weights}.
  effective_targets: "The {targets} overlapping targets count as {effective} independent ones."
  too_few_targets: They are too few to determine any weight, so the network adds nothing.
  error_bars: "The Hessian's 80% error bars held {share} of the held-out targets."

vi:
  wind: gió
  hour: giờ
  season: mùa
  impossible: ngoài giới hạn vật lý
  stuck: không đổi quá lâu
  spike: đột biến
  missing_marker: mã thiếu số liệu
  suspect: đáng ngờ
  trace: lượng không đáng kể
  whole_period: toàn bộ giai đoạn
  last_days: "{count} ngày gần nhất"
  one_row: "1 dòng"
  rows: "{count} dòng"
  one_forecast: "1 dự báo"
  forecasts: "{count} dự báo"
  climatology: dự báo khí hậu
  climatology_of: "dự báo khí hậu của {labels}"

  no_unit: "Tệp không ghi đơn vị, nên đã hiểu là {guesses}; nếu sai, hãy đặt read.units."
  middle: Nhiệt độ mỗi ngày được lấy bằng trung bình của nhiệt độ thấp nhất và cao nhất.
  no_temperature: "{name} không có nhiệt độ ngoài trời; nếu thực ra có, hãy đặt read.columns.temperature."
  merged: "Đã gộp {rows} trùng thời gian, lần đầu tại {time}."
  future: "Đã bỏ {rows} có thời gian trong tương lai, từ {time} trở đi."
  far: "Đã bỏ {rows} ghi ngày {date}, cách xa mọi dòng khác."
  utc: >-
    Thời gian ghi theo UTC nên không biết ngày và đêm của trạm, và không có dự báo theo ngày và đêm; hãy đặt timezone,
    ví dụ --set timezone=Asia/Ho_Chi_Minh, hoặc longitude.

  in_folds: "Ở {count} trong {folds} phần: {notice}"
  short_record: >-
    Vì có chưa đến một năm số liệu, dự báo khí hậu là trung bình 30 ngày gần nhất cộng với biến trình ngày.
  short_folds: >-
    {count} trong {folds} phần có chưa đến một năm số liệu huấn luyện, nên mô hình của chúng không biết biến trình
    năm, và dự báo khí hậu là trung bình 30 ngày gần nhất cộng với biến trình ngày.
  gap: >-
    Khoảng đệm được nới bằng hạn dự báo xa nhất, {horizon}, để không giá trị nào vừa được đánh giá vừa được dùng để
    huấn luyện.
  above_climatology: "Trên tập kiểm định, sai số của mô hình này cao hơn dự báo khí hậu {share}."
  not_saved: "Mô hình này không được lưu, vì mô hình trong {path} không kém dự báo khí hậu."
  unread: "Không được đánh giá vì số liệu không có các cột này: {columns}."
  waiting: "{forecasts} không được đánh giá vì chưa có số liệu cho thời gian đó."
  in_sample: "{forecasts} thuộc thời kỳ huấn luyện nên bị loại."
  medians_stand_in: >-
    {forecasts} không có nhiệt độ thấp nhất và cao nhất trong ngày, nên dùng cực trị của các trung vị từng bước. Biên
    độ ngày vì thế nhỏ hơn thực tế; 'weatherbp forecast --daily' cho giá trị đúng.
  undated: "{name} không ghi thời điểm phát báo, nên mỗi dự báo được coi là phát lúc 12 giờ trưa hôm trước."
  read_as: "{name}: đã đọc {header} là {label}, đơn vị {unit}."
  read_chance: "{name}: đã đọc {header} là xác suất của {event}, theo định nghĩa trong cấu hình."
  unknown_event: "Xác suất của {event} không được đánh giá, vì mục events trong cấu hình không có tên này."
  no_runs: Không so sánh được với mô hình số trị, vì không dự báo nào được đánh giá có kết quả mô hình tương ứng.
  no_common: >-
    Không so sánh được với {name}, vì tệp không có dự báo nào phát cùng ngày, cho cùng yếu tố và cùng thời điểm với các
    dự báo được đánh giá.
  newer: "Trong mỗi cặp được so sánh, dự báo của {later} thường mới hơn dự báo của {earlier} {hours} giờ."
  no_drift: >-
    Chưa xét được sai số có tăng hay không, vì cần mô hình đã huấn luyện của trạm; hãy chỉ ra bằng --model.
  fitted_climatology: >-
    Trước dự báo đầu tiên có chưa đến một năm số liệu, nên {subject} được tính trên số liệu gồm cả giai đoạn đánh giá.
    Vì vậy khó vượt qua nó hơn.

  worse_than_mean: >-
    Mạng khớp tập huấn luyện còn kém hơn giá trị trung bình. Hãy tăng số vòng lặp hoặc, nếu các nơ-ron đã bão hòa,
    giảm training.rate, network.slope hay network.init_range.
  slow_descent: >-
    Thuật toán hạ gradient hầu như không học được gì với training.rate {rate} và training.weight_decay {decay}. Thường
    cần tốc độ học khoảng 0,05 và không suy giảm trọng số; xem configs/textbook.yaml.
  small_batch: >-
    Mạng hầu như không học được gì, vì training.batch bằng {batch} làm các bước cập nhật quá nhiễu. Hãy tăng nó, hoặc
    giảm training.rate ({rate}) và training.weight_decay.
  straight_through: >-
    Hàm kích hoạt không có đạo hàm dùng được, nên quá trình huấn luyện dùng đạo hàm thay thế (straight-through): bằng
    1 từ −1 đến 1, và bằng 0 ở ngoài.
  evidence: >-
    Hệ số suy giảm trọng số được chọn theo phương pháp Bayes (evidence): α = {alpha}; β = {beta}; γ = {effective}
    trọng số hiệu dụng trong {weights}.
  effective_targets: "{targets} giá trị đích chồng lấn tương đương {effective} giá trị độc lập."
  too_few_targets: Chúng quá ít để xác định trọng số nào, nên mạng không đóng góp gì.
  error_bars: "Khoảng sai số 80% tính từ ma trận Hessian chứa {share} số giá trị đích của tập kiểm định."
