# What every report may say, by language. Every language has the same keys and {fields}.

en:
  decimal: "."
  thousands: ","
  comma: ", "  # between items that may end in a number
  date_format: "%Y-%m-%d"
  and: "{first} and {last}"
  one: {day: day, hour: hour, epoch: epoch}
  many: {day: days, hour: hours, epoch: epochs}
  methods:
    climatology: climatology
    persistence: persistence
    yesterday: yesterday
    trend: trend
    analog: analog
    linear: linear
    guidance: guidance

vi:
  decimal: ","
  thousands: "\u00a0"  # A space, as in the SI, since a point could be taken for a decimal mark.
  comma: "; "
  date_format: "%d/%m/%Y"
  and: "{first} và {last}"
  one: {day: ngày, hour: giờ, epoch: vòng lặp}
  many: {day: ngày, hour: giờ, epoch: vòng lặp}
  methods:
    climatology: khí hậu
    persistence: quán tính
    yesterday: lặp lại hôm qua
    trend: xu thế
    analog: tương tự
    linear: hồi quy tuyến tính
    guidance: mô hình số trị
