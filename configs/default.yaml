# Every setting of weatherbp, with its default. A config of your own needs only the keys that it changes.
# A flag beats --set, which beats the config, which beats this file. Paths are relative to the config.
# A duration is a number and a unit: 30min, 72h, 7d.

data: []            # files, folders or globs, used when the command names none
station: null       # the station to take from a file that holds several, or "all"
timezone: null      # IANA name of the station's zone, such as Asia/Ho_Chi_Minh
latitude: null      # degrees north; south is negative
longitude: null     # degrees east; west is negative
elevation: null     # metres above sea level
model: null         # a file, or "builtin"; if unset, model.npz, which lies beside a config that names the data
report: null        # the folder for reports; if unset, one under reports/
figures: []         # png, svg or pdf: a report also saves each figure in these formats, and each table as CSV

step: null          # if unset, 1h for data that is hourly or finer, otherwise the data's own step
horizon: null       # if unset, 72h, or 7d for daily data
targets: []         # variables or headers to forecast, such as [temperature, wind, rain]; if unset, all known ones
inputs: []          # and to forecast from; if unset, the targets and all known variables that help
method: network     # network, recurrent, som, hopfield, linear, analog, climatology, trend, yesterday or persistence
quantiles: [0.1, 0.9]  # written beside the median
seed: 0             # the same seed and data give the same forecast
jobs: null          # cores to use; if unset, all of them
scheduler: null     # address of a Dask scheduler, for --station all

read:               # whatever is left unset here is worked out from the file
  format: null      # the name of a known source, such as weewx
  columns: {}       # headers by variable, such as {time: Zeit, temperature: "Out Temp"}
  units: {}         # units by variable, such as {temperature: F, pressure: inHg}
  time_format: null # a strftime pattern, such as "%d/%m/%Y %H:%M"
  timezone: null    # the zone that times are written in, if not the station's: UTC, UTC+01:00 or an IANA name
  missing: []       # further cell values that mean "no reading"
  separator: null
  decimal: null     # "." or ","
  encoding: null
  pressure: null    # station, sea_level or altimeter; if unset, the most complete
  rain: null        # amount (since the row before) or total (a running total)
  checks: true      # mask impossible values, spikes and stuck sensors

features:
  lags: [1, 2, 3, 6, 9, 12, 18, 24, 48]  # in steps; those beyond 30 days are left out
  windows: [1d, 3d]     # spans of trailing means
  anomalies: true       # learn departures from the baseline; false learns the values themselves
  annual_harmonics: 2   # of climatology; a record under about a year gets none
  daily_harmonics: 6
  builtin: true         # fine-tune the built-in model and blend it in, as far as held-out data bears it out

# Rain has a small network of its own while method, network and training are as here; see docs/methods.md.
network:
  hidden: [128, 96]     # neurons in each hidden layer
  activation: relu      # relu, sigmoid, bipolar, tanh, arctan, gaussian, identity, saturating, step or sign
  output_activation: identity  # targets are scaled to its range
  slope: 1.0            # of sigmoid and bipolar
  init_range: null      # r starts weights uniform in [-r, r]; if unset, scaled to each layer's width
  skip: true            # a linear path from inputs to outputs, solved in closed form
  dropout: 0.0          # the share of hidden neurons that each training pattern goes without
  input_dropout: 0.0    # and of inputs
  members: 4            # networks in the ensemble; each leaves out different stretches of the record

training:
  loss: huber           # huber, squared or absolute
  lead_weight: 1.2      # the loss at each lead is weighted by lead ** -lead_weight
  optimiser: adamw      # adamw or sgd
  rate: 0.006
  schedule: decay       # decay (a warm-up, then linear to zero) or constant
  momentum: 0.9
  weight_decay: 0.5
  evidence: false       # set the weight decay from the data, by MacKay's evidence framework
  batch: 256            # patterns per update; 1 is pattern by pattern
  epochs: 4             # the epoch limit
  stop_error: null      # stop when the training error falls below this
  stop_gradient: null   # stop when the norm of the gradient falls below this
  patience: null        # stop when the held-out error has not fallen for this many epochs

recurrent:              # for method: recurrent; network then describes the layers after the recurrent one
  cell: gru             # gru or elman
  neurons: 64           # in the recurrent layer
  steps: 12             # of the record that it reads, up to the time of issue
  clip: 1.0             # a gradient that is longer than this is shortened to it

som:                    # for method: som
  neurons: 64           # weather types, on a nearly square grid: 12 is 3 by 4, and 35 is 5 by 7
  initial_rate: 0.5     # the share of the way to a pattern that the winner moves
  initial_radius: null  # of the neighbourhood, in grid steps; if unset, half the grid's width
  presentations: 500    # patterns shown in training, for each neuron

hopfield:               # for method: hopfield
  form: continuous      # continuous or discrete
  patterns: 1024        # the most that are stored; similar situations are merged to fit
  beta: 15.0            # continuous: the higher, the fewer patterns share in a recall
  neurons: 2048         # discrete: it stores at most 0.14 patterns for each

crossval:
  folds: 5
  scheme: blocked       # blocked, rolling, or random (optimistic)
  gap: null             # left unused on each side of a scored block; at least the horizon

tune:
  hidden: [4, 8, 16, 32, 64, 128, 256]  # sizes to try in turn: of the first hidden layer, or the method's own size
  tolerance: 0.001      # growth stops when two sizes in a row gain no more Q² than this
  folds: 3
  target: null          # the one variable to aim at, such as temperature; if unset, all of them
  lead: null            # the one lead to aim at, such as 24h; if unset, all of them
  search: {}            # other settings to try, such as {training.rate: [0.002, 0.005]};
                        # if empty, activations and rates are tried

provider: null          # open-meteo, met-norway or nws, to fetch its forecasts; if unset, nothing is fetched
provider_url: null      # replaces the scheme and host of every request, as in http://localhost:8080
provider_contact: null  # an email or web address to send with each request, which MET Norway and the NWS ask for
store: null             # the folder of fetched runs; if unset, fetched/, which lies beside a config that names the place
guidance: null          # archived runs of a numerical model, used in place of the provider's
guidance_delay: null    # from a run's "issued" time until it was available; if unset, 0h, or 8h for Open-Meteo
nearby: []              # records of other stations
places: null            # for --station and pool: a CSV file of station, latitude, longitude and, if you like,
                        # elevation and timezone

frost_below: 0.0        # °C, or with its unit, as in 34F; a day has frost if its minimum is below this
rain_at_least: 0.2      # mm; a day is wet with this much. The model learns it in training
heavy_rain_at_least: 10 # mm in a day, or with its unit, as in 0.5in
events: []              # such as [{name: cold_night, below: 2, start: "21:00", end: "08:00"}]; see docs/forecasts.md

units: metric           # metric or imperial, for output
language: en            # en or vi, for the bulletin, the meteogram, the page, alerts and reports
outputs: []             # files that forecast writes, such as [{path: days.csv, daily: true}]
archive: null           # a file that keeps every issued forecast
max_age: null           # refuse to forecast from data older than this

alerts: []              # such as [{event: frost, chance: 0.3, to: $ALERT_URL}]; see docs/alerts.md
alert_state: null       # the file that notes which alerts were sent; if unset, a hidden one beside the config
