# What alerts say, by language, beside the phrases in outputs/phrases.yaml. Every language has the same keys and {fields}.

en:
  names: {frost: frost, night_frost: frost, rain: rain, heavy_rain: heavy rain}
  titles:
    new: "{station}: {name} warning"
    risen: "{station}: the risk of {name} has risen"
    passed: "{station}: the risk of {name} has passed"
    lacking: "{station}: no warnings of {name}"
    silent: "{station} has fallen silent"
    failing: "{station} has no forecast"
    resumed: "{station} is back"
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
    new: "Trạm {station}: cảnh báo {name}"
    risen: "Trạm {station}: nguy cơ {name} đã tăng"
    passed: "Trạm {station}: nguy cơ {name} đã qua"
    lacking: "Trạm {station}: không có cảnh báo {name}"
    silent: "Trạm {station} đã ngừng gửi số đo"
    failing: "Trạm {station} không có dự báo"
    resumed: "Trạm {station} đã hoạt động trở lại"
  window: "Từ {start} {first_day} đến {end} {last_day}"
  hours: "{day}, từ {start} đến {end}"
  defined: "{name} ({threshold})"
  rain_from: "từ {amount} trở lên trong ngày"
  least: "Cảnh báo này được đặt cho xác suất từ {share} trở lên."
  lacking: Bản tin không có xác suất {name}, nên bạn sẽ không nhận được cảnh báo này. Hãy kiểm tra cảm biến hoặc huấn luyện mô hình.
  silent: Số đo hợp lệ cuối cùng vào {moment}. Khi chưa có số đo mới, bạn có thể không nhận được cảnh báo. Hãy kiểm tra trạm và bộ ghi dữ liệu.
  failing: Không có bản tin nào sau bản tin {moment}, nên sẽ không có cảnh báo. Hãy chạy weatherbp forecast để biết nguyên nhân.
  resumed: Số đo mới nhất vào {moment}. Cảnh báo đã hoạt động trở lại.
