# One station, run from cron. Copy this file and configs/crontab to a folder of their own, and change what differs.
# Paths are relative to this file, so the commands work from any directory.

data: station.csv         # the logger's file; or a folder or glob that holds nothing else
timezone: Europe/Berlin   # the station's zone
units: metric             # or imperial
# The built-in model forecasts until train has saved model.npz beside this file.

max_age: 6h               # with older data, forecast exits with 75 and leaves the outputs alone
archive: archive.csv      # every forecast, once; score it with: weatherbp verify -c station.yaml

outputs:
  - public/forecast.csv
  - {path: public/days.csv, daily: true}
  - {path: public/bulletin.txt, format: text}
  - {path: public/weather.json, format: home-assistant}
  - public/meteogram.png
  - public/index.html
