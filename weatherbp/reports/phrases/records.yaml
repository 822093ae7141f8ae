# What is said of a station's record, by language. Every language has the same keys and {fields}.

en:
  summary: "{name}: {span}, {zone}, {format} format"
  no_zone: zone unknown
  span: "{count} steps of {step} from {first} to {last}"
  read: "Read {columns}"
  masked: "Masked: {counts}"
  no_gaps: "none"
  gaps: "{count} ({steps} steps in all), the longest {longest} from {start}"
  derived: derived
  as_written: as written
  from_header: "{header} in {unit}"
  from_total: "{header} in {unit}, a running total"
  pressures:
    station: station pressure
    sea_level: sea-level pressure
    altimeter: altimeter pressure

  facts:
    station: Station
    files: Files
    format: Format
    zone: Zone
    span: Span
    gaps: Gaps
    training: Training
  more_files: "{files} and {count} more"
  name_the_zone: unknown; times are as the clock wrote them (set timezone to name it)
  enough: there is enough data
  header: [Variable, Read from, Present, Range, Masked]
  range: "{low} to {high} {unit}"
  unused: "Not used, each with the setting that would use it:"
  any_setting: targets=[NAME] or inputs=[NAME], or read.columns

vi:
  summary: "{name}: {span}, {zone}, định dạng {format}"
  no_zone: chưa rõ múi giờ
  span: "{count} bước thời gian {step}, từ {first} đến {last}"
  read: "Đã đọc {columns}"
  masked: "Bị loại: {counts}"
  no_gaps: không có
  gaps: "{count} (tổng cộng {steps} bước), dài nhất {longest} từ {start}"
  derived: tính từ các cột khác
  as_written: giữ nguyên như trong tệp
  from_header: "{header}, đơn vị {unit}"
  from_total: "{header}, đơn vị {unit}, lũy kế"
  pressures:
    station: khí áp mực trạm
    sea_level: khí áp mực biển
    altimeter: khí áp QNH

  facts:
    station: Trạm
    files: Tệp
    format: Định dạng
    zone: Múi giờ
    span: Thời kỳ
    gaps: Đoạn khuyết
    training: Huấn luyện
  more_files: "{files} và {count} tệp khác"
  name_the_zone: chưa rõ; thời gian được giữ như trong tệp (đặt timezone để chỉ rõ)
  enough: đủ số liệu
  header: [Yếu tố, Đọc từ, Có số liệu, Khoảng giá trị, Bị loại]
  range: "{low} đến {high} {unit}"
  unused: "Các cột chưa dùng, kèm thiết lập để dùng chúng:"
  any_setting: targets=[NAME] hoặc inputs=[NAME], hoặc read.columns
