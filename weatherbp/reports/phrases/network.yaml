# What the page, the bulletin and the table of many stations' forecasts say.

en:
  title: "Forecast for {stations}"
  station_count: {one: "{count} station", many: "{count} stations"}
  station: Station
  night: Night
  low: "low {unit}"
  frost_chance: frost
  rain_chance: rain
  ahead: "+{lead}"
  no_risk: "Under {share} at every station that has a forecast of it."
  day_note: "Each day has its high/low, and its chance of rain where there is a gauge."
  mark_note: "A * marks a station with old data or another warning."
  failed: "No forecast could be made for: {stations}."
  old_data: "OLD DATA, so the forecast is not current: {stations}."
  untrained: "The built-in model serves these, which have none of their own yet: {stations}."
  all_untrained: No station has a model of its own yet, so the built-in one serves them all.
  every_station: Every station
  overview: Overview
  details: Each station
  top: Back to the overview

vi:
  title: "Dự báo thời tiết {stations}"
  station_count: {one: "{count} trạm", many: "{count} trạm"}
  station: Trạm
  night: Ban đêm
  low: "thấp nhất {unit}"
  frost_chance: băng giá
  rain_chance: mưa
  ahead: "+{lead}"
  no_risk: "Xác suất dưới {share} ở mọi trạm có dự báo hiện tượng này."
  day_note: "Mỗi ngày có nhiệt độ cao nhất/thấp nhất, và xác suất mưa nếu trạm có đo mưa."
  mark_note: "Dấu * chỉ trạm có dữ liệu cũ hoặc có cảnh báo khác."
  failed: "Không lập được dự báo cho các trạm: {stations}."
  old_data: "DỮ LIỆU CŨ nên bản tin không còn cập nhật: {stations}."
  untrained: "Các trạm sau chưa có mô hình riêng nên dùng mô hình có sẵn: {stations}."
  all_untrained: Chưa trạm nào có mô hình riêng, nên tất cả đều dùng mô hình có sẵn.
  every_station: Tất cả các trạm
  overview: Tổng quan
  details: Từng trạm
  top: Về phần tổng quan
