# What the reports of train, crossval and verify say, by language. Every language has the same keys and {fields}.

en:
  kinds:
    train: Training report
    crossval: Cross-validation report
    verify: Verification report
  design_train: >-
    Out-of-sample scores: each forecast is from the one ensemble member that was not fitted on its stretch of the
    record. The whole ensemble usually does a little better.
  design_train_one_fold: >-
    Out-of-sample scores: the model was fitted without a quarter of the record, and these are its forecasts for that
    quarter. crossval scores the whole record.
  design_blocked: >-
    Blocked cross-validation in {folds} folds: each stretch of the record was forecast by a model fitted without it
    and without a gap on each side.
  design_rolling: >-
    Rolling cross-validation in {folds} folds: each stretch of the record was forecast by a model fitted only on what
    came before it.
  design_random: >-
    Random cross-validation in {folds} folds (optimistic): issue times were assigned to folds at random.
  design_verify: Forecasts as they were issued, scored against what was then observed.
  sample: "The scores are of {count} forecasts issued from {first} to {last}."
  optimistic: optimistic
  optimistic_alarm: >-
    Optimistic: with random folds each scored time's neighbours were in the training data, so real forecasts will do
    worse than these figures. Use the blocked scheme to judge a model.
  random_title: "{title}; random folds, optimistic"

  tomorrows: "Tomorrow's {label}"
  ahead: "{lead} ahead, {label}"
  typical_mae: "{subject} is typically within {amount}"
  typical_rmse: "{subject} amount has an RMSE per step of {amount}"
  too_early: "{text} so far; it is too early to compare it with other methods."
  better: "{text}, {share} better than assuming it repeats"
  worse: "{text}, {share} worse than assuming it repeats"
  beats: "{text}; it beats climatology."
  beats_throughout: "{text}; it beats climatology all the way to {lead}."
  beyond: "{text}; beyond {lead} {rest}."
  never: "{text}; {rest}."
  may_be_chance: its gain over climatology may be chance
  no_better: it is no better than climatology
  drifted: >-
    {label} errors have drifted: over {period} they were {ratio} times the expected MAE (99% interval {low} to
    {high}). Unless the weather was unusual, check the sensor and its siting, then train again.
  rough: "These scores are rough, since the forecasts were issued on only {days}."
  expected_unjudged: "Errors as a multiple of the expected MAE: {ratios}. The period is too short to judge them."
  expected_in_line: "Errors are in line with the expected MAE; as a multiple of it: {ratios}."
  expected_within_noise: "Errors are within sampling noise of the expected MAE; as a multiple of it: {ratios}."

  the_method: "The method is {method}."
  ran_to_limit: "Training ran to the epoch limit of {epochs}, as planned."
  stopped: "Training was stopped {parts}."
  by_rule: "by the {rule} after {span}"
  of_networks: "{part} ({count} of {total} networks)"
  from_to: "{first} to {last}"
  and_then: ", and "
  stopping_rules:
    error threshold: error threshold
    gradient norm: gradient norm
    held-out error: held-out error
    epoch limit: epoch limit

  card_mae: "mean error, {lead} ahead"
  card_rmse: "RMSE per step, {lead} ahead"
  card_persistence: Skill against persistence
  card_climatology: Skill against climatology
  card_brier: Brier skill of its chance
  card_coverage: "Inside the {band}"
  card_span: Beats climatology for
  span_all: "all {lead}"
  span_none: no lead
  span_unknown: too early to say
  show_tables: Show the tables
  more_variables: "{count} more variables"
  data: The data
  data_and_training: The data and the training
  settings: Settings
  settings_caption: Those that differ from the defaults are marked.

  tables_title: The figures
  tables_caption: >-
    Bias is the forecast minus the observation. A score by method or by fold is the mean over all leads. The file
    scores.csv has every fold, method and lead.
  overview: "Every variable, {lead} ahead"
  by_lead: "{variable} by lead"
  by_fold: "{variable} by fold"
  by_method: "{variable} by method"
  every_method: Every method
  at_lead: "{subject}, {lead} ahead"
  all_leads: "{subject}, over all leads"
  probabilities: Probabilities by day
  variable: variable
  score: score
  skill: skill
  coverage: coverage
  lead: lead
  fold: fold
  all_folds: all
  method: method
  band: "{share} band"
  raw_guidance: raw guidance
  lowest: "lowest {label}"
  highest: "highest {label}"
  gain: our gain
  against: "Against {rival}, on the values that both forecast"
  days: days
  their_bias: its bias
  interval: 95% interval
  beyond_chance: beyond chance
  answers: {beyond_chance: "yes", may_be_chance: "no", too_early: too early}
  chance_of: "the chance of {event}"
  alerts: Alerts, counting each day or night once
  alerts_header: [event, chance, within, hits, misses, false alarms, rightly quiet, caught, in vain]
  alerts_note: Caught is the share of events that were warned of, and in vain the share of warnings that were false.
  default_alert: "* No alert is set for it, so these are an alert's defaults."
  wet_chance: Chance of a wet step
  event_ahead: event, ahead
  observed: observed
  forecast: forecast
  happened: happened
  scores:
    mae: MAE
    rmse: RMSE
    bias: bias
    q2: Q²
    brier: Brier
    coverage: coverage
    pinball: pinball
  events:
    frost: frost
    night_frost: night_frost
    rain: rain
    rain_step: rain_step
    rain_24h: rain_24h
    heavy_rain: heavy_rain

  lead_hours: Lead (hours)
  lead_days: Lead (days)
  brier_score: Brier score
  error_by_lead_title: Error by lead
  error_by_lead_caption: The mean absolute error, by how far ahead the forecast looks. Lower is better.
  error_by_method_title: "Error of each method, {lead} ahead"
  error_by_method_caption: The mean absolute error, on the same cases. Lower is better.
  rain_is_rmse: Rain is an expected amount, so its error is the RMSE.
  method_notes:
    climatology: Climatology is the usual value for the date and hour.
    persistence: Persistence assumes that nothing changes.
    yesterday: Yesterday repeats the last 24 hours.
    trend: Trend lets the recent change go on, fading.
    analog: Analog is what followed similar situations.
    linear: "Linear is a regression on the station's recent history."
    guidance: "Guidance is the numerical model's own run, uncorrected, and only where there was one."
  q2_by_lead_title: Q² by lead
  q2_by_method_title: "Q² of each method, {lead} ahead"
  q2_caption: >-
    The share of the variation that the forecast explains; 1 is perfect. The seasons alone earn a high Q², so what
    counts is the distance above climatology.
  skill_title: Skill against climatology
  skill_caption: >-
    The share of climatology's error that weatherbp avoids, with a 95% confidence interval from resampling blocks of
    days. Where the interval reaches zero, the gain may be chance.
  skill_unsure_caption: >-
    The share of climatology's error that weatherbp avoids. The period is too short for an interval.
  skill_axis: Skill score
  confidence: "95% confidence interval"
  references_title: Skill against every reference
  references_caption: >-
    The share of each method's error that weatherbp avoids, over all leads and on the same cases, with its 95%
    confidence interval. Right of the line, weatherbp is the better one.
  months: [Jan, Feb, Mar, Apr, May, Jun, Jul, Aug, Sep, Oct, Nov, Dec]
  day_month: "{day} {month}"
  dates: "Date ({first} to {last})"
  issued: "Issued {time}"
  examples_title: Forecasts and what happened
  examples_caption: >-
    The last forecasts that were scored, from {first} to {last}. Each starts at a dot and runs {lead} ahead with no
    further readings.
  series_title: "Observed and forecast over time, {lead} ahead"
  series_caption: >-
    The last stretch that was scored. Each forecast is drawn at the time that it is for. The file pairs.csv has the
    whole series.
  scatter_title: "Forecast against observed, {lead} ahead"
  scatter_caption: >-
    Each point is one forecast. Above the diagonal it was too high, and below it too low. Of many forecasts, a random
    sample is drawn.
  observed_axis: Observed
  forecast_axis: Forecast
  all_points: "n = {scored}"
  some_points: "{shown} of {scored}"
  perfect: perfect forecast
  coverage_title: Coverage of the band
  coverage_caption: >-
    How often the observation fell inside the band. It should be {share}: below that the band is too narrow, and above
    it too wide.
  band_in_sample: The band was set on these same errors, so crossval is the fairer test.
  coverage_axis: Coverage
  overall: "{share} overall"
  nominal: nominal
  pinball_title: Pinball loss by lead
  pinball_caption: One score for the quantiles, which is lowest when the band is both narrow and right.
  pinball_axis: Pinball loss
  reliability_title: Reliability of the probabilities
  reliability_caption: >-
    A reliability diagram: how often the event happened (up), against the probability that was forecast (across). On
    the diagonal, 30% means 30%. A larger dot stands for more forecasts. Brier skill is the share of squared error
    that is avoided, against always forecasting the month's frequency.
  scenarios_in_sample: The scenarios were drawn from these same errors, so crossval is the fairer test.
  event_tomorrow: "{event} tomorrow"
  event_later: "{event} in {days} days"
  probability_axis: Forecast probability
  frequency_axis: Observed frequency
  brier_skill: "Brier skill {share}"
  bin: "{count} forecasts of about {probability}; it happened in {frequency}"
  reliable: perfectly reliable
  hour_title: Error by hour of the day
  hour_caption: "The error up to {lead} ahead, by the station's time that was forecast."
  hour_axis: Hour
  month_title: Error by season
  month_caption: "The error up to {lead} ahead, by the month of issue."
  month_axis: Month
  month_ticks: [J, F, M, A, M, J, J, A, S, O, "N", D]
  importance_title: Which inputs matter
  importance_caption: >-
    How much the first day's error rises when one group of inputs is shuffled among the forecasts. Groups that say the
    same thing cover for each other.
  cycles_not_shuffled: >-
    The hour and the season count for little here, since the forecast starts from the usual daily and yearly cycles,
    which are not shuffled.
  inputs_shifted: This method reads the record in order, so the shuffle moves a group's readings by up to {days} days.
  importance_for: "For {label}"
  importance_axis: Rise in error
  learning_title: Learning curves
  learning_caption: >-
    The networks' mean loss, and its range, on the patterns that they learnt from and on ones held out. A held-out
    curve that turns upwards means overfitting: use fewer epochs, a smaller network or more data.
  loss_title: Loss, by epoch
  rain_loss_title: Loss for rain, by epoch
  loss_axis: Loss
  epoch_axis: Epoch
  training: training
  held_out: held out

vi:
  kinds:
    train: Báo cáo huấn luyện
    crossval: Báo cáo kiểm định chéo
    verify: Báo cáo đánh giá dự báo
  design_train: >-
    Đánh giá ngoài mẫu: mỗi dự báo do thành phần duy nhất của tổ hợp không được huấn luyện trên đoạn số liệu đó đưa
    ra. Cả tổ hợp thường cho kết quả tốt hơn một chút.
  design_train_one_fold: >-
    Đánh giá ngoài mẫu: một phần tư chuỗi số liệu không được dùng để huấn luyện, và đây là các dự báo cho phần đó.
    Lệnh crossval đánh giá trên toàn bộ chuỗi.
  design_blocked: >-
    Kiểm định chéo theo khối, {folds} phần: mỗi đoạn số liệu được dự báo bằng một mô hình không được huấn luyện trên
    đoạn đó và trên khoảng đệm ở hai bên.
  design_rolling: >-
    Kiểm định chéo cuốn chiếu, {folds} phần: mỗi đoạn số liệu được dự báo bằng một mô hình chỉ được huấn luyện trên số
    liệu trước đó.
  design_random: >-
    Kiểm định chéo ngẫu nhiên, {folds} phần (lạc quan): các thời điểm phát báo được chia ngẫu nhiên vào các phần.
  design_verify: Các dự báo đã phát được đánh giá theo số liệu quan trắc sau đó.
  sample: "Các chỉ số được tính trên {count} dự báo, phát từ {first} đến {last}."
  optimistic: lạc quan
  optimistic_alarm: >-
    Kết quả lạc quan: khi chia ngẫu nhiên, các thời điểm kề với thời điểm được đánh giá nằm trong tập huấn luyện, nên
    dự báo thực tế sẽ kém hơn các con số này. Hãy chia theo khối (blocked) để đánh giá mô hình.
  random_title: "{title}; chia ngẫu nhiên, lạc quan"

  tomorrows: "Dự báo {label} ngày mai"
  ahead: "Dự báo {label} hạn {lead}"
  typical_mae: "{subject} có sai số tuyệt đối trung bình {amount}"
  typical_rmse: "{subject} có RMSE mỗi bước thời gian là {amount}"
  too_early: "{text} tính đến nay; còn quá sớm để so sánh với các phương pháp khác."
  better: "{text}, thấp hơn {share} so với dự báo quán tính"
  worse: "{text}, cao hơn {share} so với dự báo quán tính"
  beats: "{text}; mô hình tốt hơn dự báo khí hậu."
  beats_throughout: "{text}; mô hình tốt hơn dự báo khí hậu ở mọi hạn đến {lead}."
  beyond: "{text}; sau hạn {lead}, {rest}."
  never: "{text}; {rest}."
  may_be_chance: mức cải thiện so với dự báo khí hậu có thể chỉ do ngẫu nhiên
  no_better: mô hình không tốt hơn dự báo khí hậu
  drifted: >-
    Sai số {label} đã tăng: trong {period}, sai số bằng {ratio} lần MAE kỳ vọng (khoảng tin cậy 99% từ {low} đến
    {high}). Nếu thời tiết không bất thường, hãy kiểm tra cảm biến và vị trí đặt, rồi huấn luyện lại.
  rough: "Các chỉ số này chỉ là sơ bộ, vì dự báo mới được phát trong {days}."
  expected_unjudged: "Tỉ số giữa sai số và MAE kỳ vọng: {ratios}. Giai đoạn này quá ngắn để kết luận."
  expected_in_line: "Sai số phù hợp với MAE kỳ vọng; tỉ số giữa chúng: {ratios}."
  expected_within_noise: "Sai số chỉ khác MAE kỳ vọng trong phạm vi dao động do lấy mẫu; tỉ số giữa chúng: {ratios}."

  the_method: "Phương pháp được dùng là {method}."
  ran_to_limit: "Quá trình huấn luyện chạy đủ {epochs} vòng lặp như đã đặt."
  stopped: "Quá trình huấn luyện dừng {parts}."
  by_rule: "do {rule} sau {span}"
  of_networks: "{part} ({count} trong {total} mạng)"
  from_to: "{first} đến {last}"
  and_then: ", và "
  stopping_rules:
    error threshold: đạt ngưỡng sai số
    gradient norm: chuẩn gradient đủ nhỏ
    held-out error: sai số trên tập kiểm định không giảm nữa
    epoch limit: đạt số vòng lặp tối đa

  card_mae: "sai số tuyệt đối trung bình, hạn {lead}"
  card_rmse: "RMSE mỗi bước thời gian, hạn {lead}"
  card_persistence: Kỹ năng so với quán tính
  card_climatology: Kỹ năng so với khí hậu
  card_brier: Kỹ năng Brier của xác suất mưa
  card_coverage: "Nằm trong {band}"
  card_span: Tốt hơn khí hậu đến hạn
  span_all: "hết {lead}"
  span_none: không có
  span_unknown: chưa rõ
  show_tables: Xem các bảng
  more_variables: "Thêm {count} yếu tố"
  data: Số liệu
  data_and_training: Số liệu và quá trình huấn luyện
  settings: Cấu hình
  settings_caption: Các giá trị khác với mặc định được tô đậm.

  tables_title: Các bảng chỉ số
  tables_caption: >-
    MAE là sai số tuyệt đối trung bình, RMSE là sai số căn quân phương, và ME (độ lệch) là trung bình của dự báo trừ
    quan trắc. Chỉ số theo phương pháp hoặc theo phần là trung bình trên mọi hạn dự báo. Tệp scores.csv có đủ mọi
    phần, phương pháp và hạn dự báo.
  overview: "Tất cả các yếu tố, hạn {lead}"
  by_lead: "{variable} theo hạn dự báo"
  by_fold: "{variable} theo từng phần"
  by_method: "{variable} theo phương pháp"
  every_method: Tất cả các phương pháp
  at_lead: "{subject}, hạn {lead}"
  all_leads: "{subject}, trung bình mọi hạn dự báo"
  probabilities: Dự báo xác suất theo ngày
  variable: yếu tố
  score: chỉ số
  skill: kỹ năng
  coverage: độ phủ
  lead: hạn
  fold: phần
  all_folds: tất cả
  method: phương pháp
  band: "khoảng dự báo {share}"
  raw_guidance: mô hình số trị gốc
  lowest: "{label} thấp nhất"
  highest: "{label} cao nhất"
  gain: cải thiện
  against: "So với {rival}, trên các giá trị mà cả hai cùng dự báo"
  days: số ngày
  their_bias: ME của nguồn đó
  interval: khoảng tin cậy 95%
  beyond_chance: có ý nghĩa
  answers: {beyond_chance: có, may_be_chance: không, too_early: chưa rõ}
  chance_of: "xác suất {event}"
  alerts: Cảnh báo, mỗi ngày hoặc đêm tính một lần
  alerts_header: [hiện tượng, ngưỡng, trong vòng, báo đúng, báo sót, báo khống, không báo đúng, POD, FAR]
  alerts_note: POD là tỉ lệ hiện tượng được báo trước, và FAR là tỉ lệ cảnh báo khống.
  default_alert: "* Chưa đặt cảnh báo cho hiện tượng này, nên dùng các giá trị mặc định."
  wet_chance: Xác suất có mưa
  event_ahead: hiện tượng, hạn
  observed: quan trắc
  forecast: dự báo
  happened: tần suất
  scores:
    mae: MAE
    rmse: RMSE
    bias: ME
    q2: Q²
    brier: Brier
    coverage: độ phủ
    pinball: pinball
  events:
    frost: băng giá
    night_frost: băng giá ban đêm
    rain: mưa
    rain_step: mưa trong một bước thời gian
    rain_24h: mưa trong 24 giờ
    heavy_rain: mưa to

  lead_hours: Hạn dự báo (giờ)
  lead_days: Hạn dự báo (ngày)
  brier_score: Điểm Brier
  error_by_lead_title: Sai số theo hạn dự báo
  error_by_lead_caption: Sai số tuyệt đối trung bình (MAE) theo hạn dự báo. Càng thấp càng tốt.
  error_by_method_title: "Sai số của từng phương pháp, hạn {lead}"
  error_by_method_caption: Sai số tuyệt đối trung bình (MAE) trên cùng các trường hợp. Càng thấp càng tốt.
  rain_is_rmse: >-
    Lượng mưa được dự báo bằng giá trị kỳ vọng, nên được đánh giá bằng sai số căn quân phương (RMSE).
  method_notes:
    climatology: Dự báo khí hậu là giá trị trung bình nhiều năm của ngày và giờ đó.
    persistence: Dự báo quán tính coi thời tiết không thay đổi.
    yesterday: Lặp lại hôm qua là dùng lại 24 giờ vừa qua.
    trend: Xu thế kéo dài biến đổi gần đây với mức giảm dần.
    analog: Tương tự là diễn biến sau các hình thế giống hiện tại.
    linear: Hồi quy tuyến tính dựa trên số liệu gần đây của trạm.
    guidance: Mô hình số trị là kết quả chưa hiệu chỉnh, chỉ tính ở những thời điểm có kết quả đó.
  q2_by_lead_title: Q² theo hạn dự báo
  q2_by_method_title: "Q² của từng phương pháp, hạn {lead}"
  q2_caption: >-
    Tỉ lệ phương sai mà dự báo giải thích được; bằng 1 là hoàn hảo. Riêng biến trình năm đã cho Q² cao, nên điều đáng
    kể là mức vượt trên dự báo khí hậu.
  skill_title: Kỹ năng so với dự báo khí hậu
  skill_caption: >-
    Tỉ lệ sai số mà weatherbp giảm được so với dự báo khí hậu, kèm khoảng tin cậy 95% tính bằng bootstrap theo khối
    ngày. Khi khoảng này chứa 0, mức cải thiện có thể chỉ do ngẫu nhiên.
  skill_unsure_caption: >-
    Tỉ lệ sai số mà weatherbp giảm được so với dự báo khí hậu. Giai đoạn này quá ngắn để tính khoảng tin cậy.
  skill_axis: Điểm kỹ năng
  confidence: khoảng tin cậy 95%
  references_title: Kỹ năng so với từng dự báo đối chứng
  references_caption: >-
    Tỉ lệ sai số mà weatherbp giảm được so với từng phương pháp, trên mọi hạn dự báo và cùng các trường hợp, kèm
    khoảng tin cậy 95%. Ở bên phải đường thẳng đứng, weatherbp tốt hơn.
  months: ["1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12"]
  day_month: "{day}/{month}"
  dates: "Ngày (từ {first} đến {last})"
  issued: "Phát báo {time}"
  examples_title: Dự báo và diễn biến thực tế
  examples_caption: >-
    Các dự báo cuối cùng được đánh giá, từ {first} đến {last}. Mỗi dự báo bắt đầu tại một chấm tròn và kéo dài {lead}
    mà không dùng thêm quan trắc nào.
  series_title: "Diễn biến quan trắc và dự báo, hạn {lead}"
  series_caption: >-
    Đoạn số liệu cuối cùng được đánh giá. Mỗi dự báo được vẽ tại thời điểm mà nó dự báo. Tệp pairs.csv có toàn bộ
    chuỗi.
  scatter_title: "Biểu đồ phân tán, hạn {lead}"
  scatter_caption: >-
    Mỗi điểm là một dự báo. Điểm nằm trên đường chéo là dự báo đúng, phía trên là thiên cao, phía dưới là thiên thấp.
    Khi có quá nhiều dự báo, chỉ một mẫu ngẫu nhiên được vẽ.
  observed_axis: Quan trắc
  forecast_axis: Dự báo
  all_points: "n = {scored}"
  some_points: "{shown}/{scored}"
  perfect: dự báo hoàn hảo
  coverage_title: Độ phủ của khoảng dự báo
  coverage_caption: >-
    Tỉ lệ quan trắc nằm trong khoảng dự báo. Tỉ lệ này cần bằng {share}: thấp hơn là khoảng quá hẹp, cao hơn là quá
    rộng.
  band_in_sample: >-
    Khoảng dự báo được xác định từ chính các sai số này, nên crossval là phép thử khách quan hơn.
  coverage_axis: Độ phủ
  overall: "chung {share}"
  nominal: mức danh định
  pinball_title: Tổn thất pinball theo hạn dự báo
  pinball_caption: Chỉ số chung cho các phân vị, thấp nhất khi khoảng dự báo vừa hẹp vừa đúng.
  pinball_axis: Tổn thất pinball
  reliability_title: Độ tin cậy của dự báo xác suất
  reliability_caption: >-
    Biểu đồ tin cậy: tần suất xảy ra hiện tượng (trục tung) theo xác suất đã dự báo (trục hoành). Trên đường chéo, dự
    báo 30% thì xảy ra đúng 30% số lần. Chấm càng lớn thì càng nhiều dự báo. Kỹ năng Brier là tỉ lệ sai số bình phương
    giảm được so với việc luôn dự báo bằng tần suất khí hậu của tháng.
  scenarios_in_sample: Các kịch bản được lấy từ chính các sai số này, nên crossval là phép thử khách quan hơn.
  event_tomorrow: "{event} ngày mai"
  event_later: "{event} sau {days} ngày"
  probability_axis: Xác suất dự báo
  frequency_axis: Tần suất quan trắc
  brier_skill: "Kỹ năng Brier {share}"
  bin: "{count} dự báo với xác suất khoảng {probability}; tần suất xảy ra {frequency}"
  reliable: tin cậy hoàn hảo
  hour_title: Sai số theo giờ trong ngày
  hour_caption: "Sai số của các hạn đến {lead}, theo giờ tại trạm của thời điểm được dự báo."
  hour_axis: Giờ
  month_title: Sai số theo tháng
  month_caption: "Sai số của các hạn đến {lead}, theo tháng phát báo."
  month_axis: Tháng
  month_ticks: ["1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12"]
  importance_title: Mức quan trọng của các nhân tố đầu vào
  importance_caption: >-
    Mức tăng sai số của ngày đầu khi một nhóm nhân tố bị hoán vị ngẫu nhiên giữa các dự báo. Các nhóm mang cùng thông
    tin sẽ bù cho nhau.
  cycles_not_shuffled: >-
    Giờ và mùa ít quan trọng ở đây, vì dự báo xuất phát từ biến trình ngày và biến trình năm, vốn không bị hoán vị.
  inputs_shifted: Phương pháp này đọc chuỗi theo thứ tự, nên phép hoán vị dịch số liệu của một nhóm đi tối đa {days} ngày.
  importance_for: "Đối với {label}"
  importance_axis: Mức tăng sai số
  learning_title: Đường cong học
  rain_loss_title: Hàm mất mát của mạng dự báo mưa
  learning_caption: >-
    Giá trị trung bình và khoảng biến thiên của hàm mất mát của các mạng, trên tập huấn luyện và tập kiểm định. Đường
    của tập kiểm định đi lên là dấu hiệu quá khớp: hãy giảm số vòng lặp, dùng mạng nhỏ hơn hoặc thêm số liệu.
  loss_title: Hàm mất mát theo vòng lặp
  loss_axis: Mất mát
  epoch_axis: Vòng lặp (epoch)
  training: tập huấn luyện
  held_out: tập kiểm định
