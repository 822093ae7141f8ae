# What the ranking of many stations says.

en:
  title: "{name}: stations by skill"
  kinds:
    train: Training report for a network
    crossval: Cross-validation report for a network
    verify: Verification report for a network
  optimistic: optimistic
  heading: Stations by skill
  failed: "failed: {error}"
  station: station
  rank: rank
  skill_over: skill over
  skill_axis: Skill over climatology
  coverage: coverage
  caption: "Skill is the share of a reference's error that a station's forecasts remove ({labels}). All figures are out of sample, and are means over the leads."
  random_folds: The folds are random, so every figure is optimistic.
  rival: "The skill over {rival} is for {label}, and * marks one that is beyond chance."
  links: Each name leads to the station's own report.
  more_errors: The report has the errors of every variable.
  verdict: "{better} of {count} stations beat climatology, and the median skill is {median}."
  others_failed: "Another {count} failed."

vi:
  title: "{name}: xếp hạng các trạm theo điểm kỹ năng"
  kinds:
    train: Báo cáo huấn luyện cho mạng lưới trạm
    crossval: Báo cáo kiểm định chéo cho mạng lưới trạm
    verify: Báo cáo đánh giá dự báo cho mạng lưới trạm
  optimistic: lạc quan
  heading: Xếp hạng các trạm theo điểm kỹ năng
  failed: "bị lỗi: {error}"
  station: trạm
  rank: hạng
  skill_over: kỹ năng so với
  skill_axis: Điểm kỹ năng so với khí hậu
  coverage: độ phủ
  caption: "Điểm kỹ năng là phần sai số mà dự báo của trạm giảm được so với dự báo tham chiếu ({labels}). Mọi số liệu đều tính trên dữ liệu không dùng để huấn luyện, và lấy trung bình theo các hạn dự báo."
  random_folds: Các phần được chia ngẫu nhiên, nên mọi số liệu đều lạc quan hơn thực tế.
  rival: "Điểm kỹ năng so với {rival} được tính cho {label}; dấu * là chênh lệch có ý nghĩa thống kê."
  links: Bấm vào tên trạm để xem báo cáo riêng của trạm đó.
  more_errors: Báo cáo có sai số của tất cả các yếu tố.
  verdict: "{better} trong {count} trạm dự báo tốt hơn khí hậu, và trung vị của điểm kỹ năng là {median}."
  others_failed: "{count} trạm khác bị lỗi."
