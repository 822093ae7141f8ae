# One station, run from cron. Copy this file and configs/crontab to a folder of their own, and change what differs.
# Paths are relative to this file, so the commands work from any directory.

data: station.csv         # the logger's file; or a folder or glob that holds nothing else
timezone: Europe/Berlin   # the station's zone
units: metric             # or imperial
# The built-in model forecasts until train has saved model.npz beside this file.

max_age: 6h               # with older data, forecast exits with 75 and leaves the outputs alone
archive: archive.csv      # every forecast, once; score it with: weatherbp verify -c station.yaml

heavy_rain_at_least: 10 mm  # in a day

# Each event gets a chance and a likeliest start for every day. To use one, remove the # from its lines and from events.
# events:
#   - {name: cold_night, below: 2C, start: "21:00", end: "08:00"}
#   - name: spraying        # three calm, dry and mild hours in a row, by day
#     start: "06:00"
#     end: "18:00"
#     lasting: 3h
#     when:
#       - {variable: wind, below: 4 m/s}
#       - {variable: rain, below: 0.2 mm}
#       - {variable: temperature, below: 28C}
#   - {name: leaf_wetness, variable: humidity, above: 90, lasting: 6h}
#   - {name: heat_stress, variable: feels_like, above: 90F, lasting: 2h}
#   - {name: hot_day, above: 35C}

# A message on the phone; see docs/alerts.md.
# alerts:
#   - {event: frost, chance: 0.3, to: $ALERT_URL}

outputs:
  - public/forecast.csv
  - {path: public/days.csv, daily: true}
  - {path: public/bulletin.txt, format: text}
  - {path: public/weather.json, format: home-assistant}
  - public/meteogram.png
  - public/index.html
