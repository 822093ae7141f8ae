# The map of weather types in the report of a self-organising map. Every language has the same keys and {fields}.

en:
  types_title: The map of weather types
  types_caption: >-
    Each cell is one type, with the same place in every chart. Neighbours are alike. An anomaly is the departure
    from the mean of recent weeks, without the daily cycle. A tendency is the change over the day before. Orange is above
    zero and blue below. An arrow flies with the mean wind, and is larger for a stronger one. This is the first
    map that was trained, with means over the whole record.
  followed_title: "What followed each type in {span}"
  followed_caption: >-
    The mean change after the cases of each type, without the daily cycle. These describe the record, and are not
    scores.
  share: Share of cases (%)
  anomaly: "{name}: anomaly"
  tendency: "{name}: tendency"
  change: "{name}: change"
  wind: Wind
  rain: How often it rained (%)
  range: "From {low} to {high}"

vi:
  types_title: Bản đồ các kiểu thời tiết
  types_caption: >-
    Mỗi ô là một kiểu thời tiết và có cùng vị trí trong mọi biểu đồ; các ô kề nhau thì giống nhau. Chuẩn sai là độ chênh
    so với trung bình của những tuần gần đó, sau khi loại bỏ biến trình ngày. Xu thế là mức thay đổi trong một ngày trước
    đó. Màu cam là giá trị dương, màu xanh lam là giá trị âm. Mũi tên chỉ theo chiều gió trung bình thổi tới, càng lớn thì
    gió càng mạnh. Đây là bản đồ đầu tiên được huấn luyện, với các giá trị trung bình tính trên toàn bộ chuỗi số liệu.
  followed_title: "Diễn biến trong {span} sau mỗi kiểu thời tiết"
  followed_caption: >-
    Mức thay đổi trung bình sau các trường hợp thuộc mỗi kiểu, sau khi loại bỏ biến trình ngày. Các giá trị này mô tả
    chuỗi số liệu, không phải điểm đánh giá dự báo.
  share: Tỷ lệ số trường hợp (%)
  anomaly: "{name}: chuẩn sai"
  tendency: "{name}: xu thế"
  change: "{name}: thay đổi"
  wind: Gió
  rain: Tần suất có mưa (%)
  range: "Từ {low} đến {high}"
