# What alerts say, by language, beside the phrases in forecast.yaml. Every language has the same keys and {fields}.

en:
  names: {frost: frost, night_frost: frost, rain: rain, heavy_rain: heavy rain}
  titles:
    new: "{station}: {name} warning for {when} ({share})"
    new_own: "{station}: {share} chance of {name} on {when}"
    risen: "{station}: the chance of {name} on {when} has risen to {share}"
    passed: "{station}: the chance of {name} on {when} has fallen to {share}"
    recorded: "{station}: {name} recorded on {when}"
    met: "{station}: conditions for {name} met on {when}"
    lacking: "{station}: no warnings of {name}"
    silent: "{station} has fallen silent"
    failing: "{station} has no forecast"
    resumed: "{station} is back"
  night: "{weekday} night"
  window: "{first_day} {start} to {last_day} {end}"
  hours: "{day}, {start} to {end}"
  defined: "{name} ({threshold})"
  rain_from: "{amount} or more in the day"
  least: "This alert is set for a chance of {share} or more."
  lacking: The forecast gives no chance of {name}, so you will not be warned of it. Check the sensor, or train the model.
  silent: The last usable reading is from {moment}. Until there are new ones, warnings may not come. Check the station and its logger.
  failing: No forecast has been issued since that from {moment}, so no warnings will come. Run weatherbp forecast to see why.
  resumed: The latest reading is from {moment}, and warnings are on again.

vi:
  names: {frost: băng giá, night_frost: băng giá, rain: mưa, heavy_rain: mưa to}
  titles:
    new: "Trạm {station}: cảnh báo {name} {when} ({share})"
    new_own: "Trạm {station}: xác suất {name} {when} là {share}"
    risen: "Trạm {station}: xác suất {name} {when} đã tăng lên {share}"
    passed: "Trạm {station}: xác suất {name} {when} đã giảm xuống {share}"
    recorded: "Trạm {station}: đã ghi nhận {name} {when}"
    met: "Trạm {station}: đã đủ điều kiện cho {name} {when}"
    lacking: "Trạm {station}: không có cảnh báo {name}"
    silent: "Trạm {station} đã ngừng gửi số đo"
    failing: "Trạm {station} không có dự báo"
    resumed: "Trạm {station} đã hoạt động trở lại"
  night: "đêm {weekday}"
  window: "Từ {start} {first_day} đến {end} {last_day}"
  hours: "{day}, từ {start} đến {end}"
  defined: "{name} ({threshold})"
  rain_from: "từ {amount} trở lên trong ngày"
  least: "Cảnh báo này được đặt cho xác suất từ {share} trở lên."
  lacking: Bản tin không có xác suất {name}, nên bạn sẽ không nhận được cảnh báo này. Hãy kiểm tra cảm biến hoặc huấn luyện mô hình.
  silent: Số đo hợp lệ cuối cùng vào {moment}. Khi chưa có số đo mới, bạn có thể không nhận được cảnh báo. Hãy kiểm tra trạm và bộ ghi dữ liệu.
  failing: Không có bản tin nào sau bản tin {moment}, nên sẽ không có cảnh báo. Hãy chạy weatherbp forecast để biết nguyên nhân.
  resumed: Số đo mới nhất vào {moment}. Cảnh báo đã hoạt động trở lại.
