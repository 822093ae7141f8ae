# What the bulletin, the meteogram and the page say, by language. Every language has the same keys and {fields}.

en:
  decimal: "."
  weekdays: [Mon, Tue, Wed, Thu, Fri, Sat, Sun]
  months: [Jan, Feb, Mar, Apr, May, Jun, Jul, Aug, Sep, Oct, Nov, Dec]
  date: "{weekday} {day} {month}"
  full_date: "{date} {year}"
  moment: "{date}, {time}"
  today: "Today ({date})"
  tomorrow: "Tomorrow ({date})"
  tonight: Tonight
  night: "The night into {date}"
  range: "{low} to {high}"
  under: "under {share}"
  over: "over {share}"
  span: {days: day, hours: hour, minutes: minute, seconds: second}
  spans: {years: years, days: days, hours: hours, minutes: minutes, seconds: seconds}
  labels:
    temperature: temperature
    temperature_min: low
    temperature_max: high
    humidity: humidity
    pressure: pressure
    dewpoint: dew point
    feels_like: feels like
    wind_speed: wind speed
    wind_speed_max: strongest wind
    wind_gust: gusts
    wind_gust_max: strongest gust
    wind_direction: wind direction
    precipitation: rain
    cloud_cover: cloud
    solar_radiation: solar radiation
    sunshine: sunshine
    evaporation: evaporation
    soil_temperature: soil temperature
    leaf_wetness: leaf wetness
  lowest: "lowest {label}"
  highest: "highest {label}"
  compass: ["N", NE, E, SE, S, SW, W, NW]
  conditions:
    sunny: sunny
    clear-night: clear
    partlycloudy: partly cloudy
    cloudy: cloudy
    fog: fog
    windy: windy
    windy-variant: windy, cloudy
    rainy: rainy
    pouring: pouring
    snowy: snowy
    snowy-rainy: sleet

  title: "Forecast for {station}"
  issued: "Issued {moment}"
  old_data: "OLD DATA: the readings end on {moment}{age}. This forecast is not current."
  age: ", {count} {unit} ago"
  undated: The station's time zone is not set, so the age of the data is unknown.
  replay: This is a replay of the past, not a current forecast.
  no_days: Days and nights are left out, since neither the station's timezone nor its longitude is set.
  silent: "The {subject} sensor is giving no usable readings. It is left out of this forecast."
  builtin: The station's model does not fit the recent readings, so this forecast is the built-in model's.
  unusual: "The {subject} is far outside what the model was trained on, so expect larger errors."
  fetch_failed: No new run could be fetched from the provider. This forecast goes on from the last one, or else from the station's history alone.
  from_guidance: "The forecast of {subject} comes from the guidance alone, since the station has no readings to correct it with."
  run_rejected: The newest guidance does not fit this station, and is passed over. This forecast goes on from an older run, or else from the station's history alone.
  no_run: No run of the guidance covers this forecast, so it is from the station's history alone.
  late_run: The guidance is over a day old, so expect larger errors.
  short_run: The guidance ends before this forecast does. The rest is from the station's history alone.
  silent_guided: "The {subject} sensor is giving no usable readings. Its forecast rests on the guidance."
  thin_history: There are few recent readings to go on, so expect larger errors.
  rain_threshold: The chance of rain is left out, since the model learnt it for another amount.
  no_event: "The event {subject} is left out, since the readings that it needs are missing."

  past: "The 24 hours before issue: {facts}."
  past_day: "{date}: {facts}."
  past_temperature: "temperature {range}"
  past_rain: "{amount} of rain"
  past_dry: no rain recorded
  past_wind: "wind up to {amount}"
  past_rise: "pressure up {amount}"
  past_fall: "pressure down {amount}"
  past_steady: pressure steady

  value: "{label} {value}"
  ranged: "{label} {value} ({range})"
  likelihood: [not expected, unlikely, possible, likely, almost certain]
  chance: "{subject} is {likelihood} ({share})."
  chance_from: "{subject} is {likelihood} ({share}), from about {start}."
  recorded: "{subject} has been recorded."
  recorded_from: "{subject} has been recorded, from {start}."
  met: "The conditions for {subject} have been met."
  met_from: "The conditions for {subject} have been met, from {start}."
  heavy_rain: "Heavy rain of {amount} or more"
  rain_total: "The expected total is {amount} ({range})."
  wind_from: "mostly from the {point}"
  frost: Frost
  rain: Rain
  had_frost: Frost has been recorded.
  had_rain: Rain has been recorded.
  incomplete: Some of this day's readings are missing.
  below: "{label} below {value}"
  above: "{label} above {value}"
  and: "{first} and {last}"
  lasting: "{event} for {span}"
  window: "{event} between {start} and {end}"
  overnight: "{event} between {start} the day before and {end}"
  band: "Readings should fall within the ranges {share} of the time."
  beyond: "A day's low and high can lie beyond the chart's line, since any hour may turn out colder or warmer."
  frost_means: "Frost means an air temperature below {value} at the sensor."

  now: "Now ({time})"
  latest: "At {time}"
  night_low: low
  starts: "From about {start}"
  seen: recorded
  in_all: "{amount} expected in all"
  wind: Wind
  weather: Weather
  events: Events (chance · likeliest start)
  from: from
  rain_chance: chance of rain (0–100%)
  observed: observed
  forecast: forecast
  interval: "{share} range"

vi:
  decimal: ","
  weekdays: [Thứ Hai, Thứ Ba, Thứ Tư, Thứ Năm, Thứ Sáu, Thứ Bảy, Chủ Nhật]
  months: ["1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12"]
  date: "{weekday} {day}/{month}"
  full_date: "{date}/{year}"
  moment: "{date}, lúc {time}"
  today: "Hôm nay ({date})"
  tomorrow: "Ngày mai ({date})"
  tonight: Đêm nay
  night: "Đêm rạng sáng {date}"
  range: "{low} đến {high}"
  under: "dưới {share}"
  over: "trên {share}"
  span: {days: ngày, hours: giờ, minutes: phút, seconds: giây}
  spans: {years: năm, days: ngày, hours: giờ, minutes: phút, seconds: giây}
  labels:
    temperature: nhiệt độ
    temperature_min: nhiệt độ thấp nhất
    temperature_max: nhiệt độ cao nhất
    humidity: độ ẩm
    pressure: khí áp
    dewpoint: điểm sương
    feels_like: nhiệt độ cảm nhận
    wind_speed: tốc độ gió
    wind_speed_max: gió mạnh nhất
    wind_gust: gió giật
    wind_gust_max: gió giật mạnh nhất
    wind_direction: hướng gió
    precipitation: lượng mưa
    cloud_cover: lượng mây
    solar_radiation: bức xạ mặt trời
    sunshine: số giờ nắng
    evaporation: lượng bốc hơi
    soil_temperature: nhiệt độ đất
    leaf_wetness: độ ướt lá
  lowest: "{label} thấp nhất"
  highest: "{label} cao nhất"
  compass: [bắc, đông bắc, đông, đông nam, nam, tây nam, tây, tây bắc]
  conditions:
    sunny: trời nắng
    clear-night: trời quang
    partlycloudy: mây thay đổi
    cloudy: nhiều mây
    fog: sương mù
    windy: gió mạnh
    windy-variant: gió mạnh, nhiều mây
    rainy: có mưa
    pouring: mưa to
    snowy: có tuyết
    snowy-rainy: mưa lẫn tuyết

  title: "Dự báo thời tiết trạm {station}"
  issued: "Phát hành {moment}"
  old_data: "DỮ LIỆU CŨ: số đo cuối cùng vào {moment}{age}. Bản tin này không còn cập nhật."
  age: ", cách đây {count} {unit}"
  undated: Trạm chưa được đặt múi giờ nên không rõ dữ liệu mới hay cũ.
  replay: Đây là dự báo lại cho một thời điểm trong quá khứ, không phải dự báo hiện hành.
  no_days: Không có dự báo theo ngày và đêm vì trạm chưa được đặt múi giờ (timezone) hay kinh độ (longitude).
  silent: "Cảm biến {subject} không cho số đo hợp lệ. Yếu tố này không có trong bản tin."
  builtin: Mô hình của trạm không khớp với các số đo gần đây, nên bản tin này dùng mô hình có sẵn.
  unusual: "Số đo {subject} nằm xa ngoài phạm vi mô hình đã học, nên sai số có thể lớn hơn."
  fetch_failed: Không tải được dự báo mới từ nhà cung cấp. Bản tin này dựa vào lần tải gần nhất, nếu không có thì chỉ dựa vào số đo của trạm.
  from_guidance: "Dự báo {subject} chỉ dựa vào mô hình số trị, vì trạm không có số đo để hiệu chỉnh."
  run_rejected: Dự báo mới nhất của mô hình số trị không khớp với trạm này nên bị bỏ qua. Bản tin này dựa vào lần chạy trước, nếu không có thì chỉ dựa vào số đo của trạm.
  no_run: Không có lần chạy nào của mô hình số trị cho thời gian này, nên bản tin chỉ dựa vào số đo của trạm.
  late_run: Dự báo của mô hình số trị đã cũ hơn một ngày, nên sai số có thể lớn hơn.
  short_run: Dự báo của mô hình số trị kết thúc sớm hơn bản tin này. Phần còn lại chỉ dựa vào số đo của trạm.
  silent_guided: "Cảm biến {subject} không cho số đo hợp lệ. Yếu tố này được dự báo theo mô hình số trị."
  thin_history: Có quá ít số đo gần đây, nên sai số có thể lớn hơn.
  rain_threshold: Không có xác suất mưa vì mô hình đã học với một ngưỡng mưa khác.
  no_event: "Không có dự báo cho sự kiện {subject} vì thiếu số đo cần thiết."

  past: "24 giờ trước khi phát hành: {facts}."
  past_day: "{date}: {facts}."
  past_temperature: "nhiệt độ từ {range}"
  past_rain: "lượng mưa {amount}"
  past_dry: không ghi nhận mưa
  past_wind: "gió mạnh nhất {amount}"
  past_rise: "khí áp tăng {amount}"
  past_fall: "khí áp giảm {amount}"
  past_steady: khí áp ít thay đổi

  value: "{label} {value}"
  ranged: "{label} {value} ({range})"
  likelihood: [rất ít khả năng xảy ra, ít khả năng xảy ra, có thể xảy ra, nhiều khả năng xảy ra, gần như chắc chắn xảy ra]
  chance: "{subject} {likelihood} ({share})."
  chance_from: "{subject} {likelihood} ({share}), từ khoảng {start}."
  recorded: "{subject} đã được ghi nhận."
  recorded_from: "{subject} đã được ghi nhận từ {start}."
  met: "Đã đủ điều kiện cho {subject}."
  met_from: "Đã đủ điều kiện cho {subject} từ {start}."
  heavy_rain: "Mưa to từ {amount} trở lên"
  rain_total: "Tổng lượng mưa dự kiến {amount} ({range})."
  wind_from: "chủ yếu hướng {point}"
  frost: Băng giá
  rain: Mưa
  had_frost: Đã ghi nhận băng giá.
  had_rain: Đã ghi nhận mưa.
  incomplete: Ngày này bị thiếu một số số đo.
  below: "{label} dưới {value}"
  above: "{label} trên {value}"
  and: "{first} và {last}"
  lasting: "{event} trong {span} liên tục"
  window: "{event} từ {start} đến {end}"
  overnight: "{event} từ {start} hôm trước đến {end}"
  band: "Xác suất số đo thực tế nằm trong khoảng đã nêu là {share}."
  beyond: "Nhiệt độ thấp nhất và cao nhất trong ngày có thể nằm ngoài đường dự báo, vì giờ nào cũng có thể lạnh hơn hoặc ấm hơn."
  frost_means: "Băng giá là khi nhiệt độ không khí tại cảm biến xuống dưới {value}."

  now: "Hiện tại ({time})"
  latest: "Lúc {time}"
  night_low: thấp nhất
  starts: "Từ khoảng {start}"
  seen: đã ghi nhận
  in_all: "dự kiến cả ngày {amount}"
  wind: Gió
  weather: Thời tiết
  events: Sự kiện (xác suất · giờ bắt đầu dễ xảy ra nhất)
  from: từ
  rain_chance: xác suất mưa (0–100%)
  observed: quan trắc
  forecast: dự báo
  interval: "khoảng {share}"
