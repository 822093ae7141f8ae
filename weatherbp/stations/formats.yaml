# Known sources. The first entry that fits a file is used; docs/extending.md explains the keys.

weewx:
  signature: [dateTime, usUnits]
  unit_codes: [usUnits, 1, 16, 17]
  columns:
    outTemp: temperature f|c|c
    outHumidity: humidity pct
    dewpoint: dewpoint f|c|c
    pressure: pressure station inhg|hpa|hpa
    barometer: pressure sea_level inhg|hpa|hpa
    altimeter: pressure altimeter inhg|hpa|hpa
    windSpeed: wind_speed mph|kmh|ms
    windGust: wind_gust mph|kmh|ms
    windDir: wind_direction deg
    rain: precipitation amount in|cm|mm
    ET: evaporation amount in|cm|mm
    radiation: solar_radiation wm2
    sunshineDur: sunshine amount secs
    cloudcover: cloud_cover pct
    soilTemp1: soil_temperature f|c|c
davis:
  signature: [Temp Out, Out Hum]
  date_orders: [dmy, mdy]
  measured_in: mph
  columns:
    Bar: pressure sea_level
    Hi Speed: wind_gust
    Rain: precipitation amount
    Solar Rad.: solar_radiation wm2
    ET: evaporation amount
    Leaf Wet 1: leaf_wetness davis
weatherlink: {pattern: 'Date & Time.* - '}
ambient: {signature: [Date, Simple Date]}
ecowitt: {pattern: '[℃℉].*UV-?I'}
tempest:
  signature: [bucket_step_minutes]
  station: device_id
  columns:
    temperature: temperature c
    humidity: humidity pct
    pressure: pressure station hpa
    wind_avg: wind_speed ms
    wind_gust: wind_gust ms
    solar_radiation: solar_radiation wm2
    precip: precipitation amount mm
netatmo_indoor:
  signature: [Timestamp, CO2]
  pattern: 'Timezone : '
  heading: 'Timezone : (?P<home>[\w/+-]+)'
  columns: {Temperature: ignore, Humidity: ignore, Pressure: pressure sea_level}
netatmo:
  signature: [Timestamp]
  pattern: 'Timezone : '
  heading: 'Timezone : (?P<home>[\w/+-]+)'
wunderground:
  signature: [Temperature_F, Speed_mph]
  date_orders: [mdy]
  columns: {Wind: wind_direction deg, Speed_mph: wind_speed mph}
wunderground_daily_history:
  signature: [WindDirectionDegrees, DateUTC]
  columns: {WindDirectionDegrees: wind_direction deg, PressurehPa|PressureIn: pressure sea_level}
weathercloud:
  pattern: '\A\W*\w+ \(\w+/[\w/+-]+\);'
  heading: '\((?P<home>[\w/+-]+)\);'
wswin:
  signature: [Temp. A. 1]
  columns: {Temp. A. 1: temperature, Feuchte A. 1: humidity pct}
pywws:
  pattern: '^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d+(,\d*,[-\d.]*){2},\d{3,4}(\.\d+)?(,[\d.]*){4},\d+(,[\d.]*,\d*)?$'
  header: time delay x x humidity temperature absolute wind gust sector rain status
  zone: UTC
  columns:
    temperature: temperature c
    absolute: pressure station hpa
    wind: wind_speed ms
    gust: wind_gust ms
    sector: wind_direction deg 22.5
    rain: precipitation total mm
rtl_433: {signature: [model, id, mic|battery_ok|protocol], sensor: id|channel}
hobo: {pattern: 'LGR S/N'}
campbell: {pattern: '\A\W*TOA5'}
home_assistant: {signature: [entity_id, state], holds: true}
home_assistant_statistics: {signature: [statistic_id, start], value: mean|state}
easyweather:
  pattern: '^\d+,\d\d?[-/.]\d\d?[-/.]\d{4} \d\d?:\d\d(,[^,]*){8},[NESW-]+,'
  header: row time interval x x humidity temperature absolute wind gust direction relative
  date_orders: [dmy]
  columns: {absolute: pressure station, relative: pressure sea_level, wind|gust: ignore, direction: wind_direction deg}
cumulus:
  pattern: '^\d\d[/.-]\d\d[/.-]\d\d,\d\d[:.]\d\d(,[-\d.]*){15}'
  header: date time temperature humidity dewpoint wind gust bearing x today barometer x x x x x x x solar evap x x x sunshine
  date_orders: [dmy]
  columns:
    bearing: wind_direction deg
    today: precipitation total
    barometer: pressure sea_level
    solar: solar_radiation wm2
    evap: evaporation total
    sunshine: sunshine total h
cumulus_mx5:
  like: cumulus
  pattern: '^\d\d/\d\d/\d\d \d\d:\d\d,\d{10}(,[-\d.]*){15}'

noaa_isd:
  signature: [TMP, DEW, SLP]
  zone: UTC
  columns:
    TMP: temperature c 0.1 /^([+-]\d+),[^2367]/
    DEW: dewpoint c 0.1 /^([+-]\d+),[^2367]/
    SLP: pressure sea_level hpa 0.1 /^(\d+),[^2367]/
    MA1: ['pressure altimeter hpa 0.1 /^(\d+),[^2367]/', 'pressure station hpa 0.1 /,(\d{5}),[^2367]$/']
    WND: ['wind_direction deg /^(\d+),[^2367]/', 'wind_speed ms 0.1 /,(\d{4}),[^2367]$/']
    AA1: precipitation hourly mm 0.1 /^01,(\d{4}),.,[^2367]/
noaa_isd_bare:
  like: noaa_isd
  signature: []
  pattern: '^\w{10,11},\d{4}-\d\d-\d\dT.*(,[+-]\d{4}\.\w){2},\d{5}\.\w'
  header: STATION DATE x x x x x x x x WND x x TMP DEW SLP
noaa_isd_lite:
  pattern: '^\d{4}(,\d\d?){3}(,-?\d+){8}$'
  header: year month day hour T Td P dd ff x rain x
  zone: UTC
  columns:
    T: temperature c 0.1
    Td: dewpoint c 0.1
    P: pressure sea_level hpa 0.1
    dd: wind_direction deg
    ff: wind_speed ms 0.1
    rain: precipitation amount mm 0.1
noaa_lcd:
  signature: [HourlyDryBulbTemperature]
  zone: standard
  heading: '\n"?(?P<imperial>\d{11})"?[,;\t]'
  columns:
    HourlyDryBulbTemperature: temperature
    HourlyRelativeHumidity: humidity pct
    HourlyDewPointTemperature: dewpoint
    HourlyStationPressure: pressure station
    HourlySeaLevelPressure: pressure sea_level
    HourlyAltimeterSetting: pressure altimeter
    HourlyWindSpeed: wind_speed
    HourlyWindGustSpeed: wind_gust
    HourlyWindDirection: wind_direction deg
    HourlyPrecipitation: precipitation hourly
noaa_ghcnh:
  signature: [temperature_Quality_Code]
  zone: UTC
  columns:
    temperature: temperature c
    dew_point_temperature: dewpoint c
    wind_speed: wind_speed ms
    wind_gust: wind_gust ms
    precipitation: precipitation hourly mm
noaa_gsod:
  signature: [TEMP, FRSHTT]
  missing: {STP: 999.9}
  lost_thousand: STP
  columns:
    TEMP: temperature f
    DEWP: dewpoint f
    MIN: temperature_min f
    MAX: temperature_max f
    SLP: pressure sea_level hpa
    STP: pressure station hpa
    WDSP: wind_speed kt
    GUST: wind_gust kt
    PRCP: precipitation amount in
noaa_ghcnd_tenths:
  signature: [STATION, TMAX_ATTRIBUTES]
  pattern: 'DATE\W+LATITUDE\W+LONGITUDE\W+ELEVATION\W+NAME'
  columns:
    TAVG: temperature c 0.1
    TMIN: temperature_min c 0.1
    TMAX: temperature_max c 0.1
    AWND: wind_speed ms 0.1
    EVAP: evaporation amount mm 0.1
    PRCP: precipitation amount mm 0.1
noaa_ghcnd:
  signature: [STATION, DATE, TMAX]
  pattern: '\b[A-Z]{2}\w{4}\d{5}\b'
  measured_in: f
  columns: {AWND: wind_speed, TOBS: ignore}
noaa_uscrn:
  signature: [UTC_DATE, T_CALC]
  zone: UTC
  time: [UTC_DATE, UTC_TIME]
  columns:
    T_CALC: temperature c
    RH_HR_AVG: humidity pct
    P_CALC: precipitation amount mm
    SOLARAD: solar_radiation wm2
    SOIL_TEMP_10: soil_temperature c
noaa_uscrn_bare:
  like: noaa_uscrn
  signature: []
  pattern: '^\d{5}(,\d{8},\d\d00){2}(,[^,]+){33}$'
  header: station UTC_DATE UTC_TIME x x x x x T_CALC x x x P_CALC SOLARAD x x x x x x x x x x x x RH_HR_AVG
ndbc:
  signature: [WSPD, ATMP]
  zone: UTC
  time: [YY|YYYY, MM, DD, hh, mm]
  columns:
    ATMP: temperature c
    DEWP: dewpoint c
    PRES|BAR: pressure sea_level hpa
    WSPD: wind_speed ms
    GST: wind_gust ms
    WDIR|WD: wind_direction deg
iowa_mesonet:
  signature: [station, tmpf|tmpc]
  zone: chosen
  heading: 'Time Zone +-> (?P<clock>[\w/+-]+)'
  columns:
    mslp: pressure sea_level hpa
    alti: pressure altimeter inhg
    sknt: wind_speed kt
    sped: wind_speed mph
    gust: wind_gust kt
    drct: wind_direction deg
    p01i: precipitation hourly in
    p01m: precipitation hourly mm
meteostat_bulk_with_header: {like: meteostat, signature: [year, temp, temp_source], zone: UTC}
meteostat:
  signature: [wspd, pres, tsun|wpgt|coco]
  zone: chosen
  columns:
    pres: pressure sea_level
    wspd: wind_speed kmh|mph
    wpgt: wind_gust kmh|mph
    prcp: precipitation amount
    tsun: sunshine amount mins
    cldc: cloud_cover okta
meteostat_bulk:
  like: meteostat
  signature: []
  pattern: '^\d{4}-\d\d-\d\d,\d\d?(,[-\d.]*){11}$'
  header: date hour temp dwpt rhum prcp snow wdir wspd wpgt pres tsun coco
  zone: UTC
open_meteo:
  pattern: '(?i)utc.?offset.?seconds'
  offset_column: utc_offset_seconds
  first_table: true
nasa_power_rates: # Some hourly files give the rain as a rate a day.
  like: nasa_power
  signature: [YEAR, HR, PRECTOTCORR]
  pattern: 'PRECTOTCORR.*mm/day'
  columns: {PRECTOTCORR: precipitation amount mm 0.0416667}
nasa_power:
  signature: [YEAR, T2M|T2M_MAX|PRECTOTCORR]
  heading: 'Dates .* in (?P<clock>UTC)'
  columns:
    PRECTOTCORR: precipitation amount mm
    T2M: temperature c
    T2M_MIN: temperature_min c
    T2M_MAX: temperature_max c
    T2MDEW: dewpoint c
    PS: pressure station kpa
    WS10M|WS2M: wind_speed ms
    WD10M|WD2M: wind_direction deg
    ALLSKY_SFC_SW_DWN: solar_radiation
visual_crossing:
  signature: [datetime, temp, windspeed, cloudcover|sealevelpressure]
  columns: {windspeed: wind_speed kmh|mph, windgust: wind_gust kmh|mph, cloudcover: cloud_cover pct}
dwd_10_minutes:
  like: dwd
  signature: [STATIONS_ID, MESS_DATUM, TT_10|FF_10|FX_10|RWS_10|GS_10]
  earlier_zone: [2000, UTC+01:00]
dwd:
  signature: [STATIONS_ID, MESS_DATUM]
  zone: UTC
  station: STATIONS_ID
  time: [MESS_DATUM]
  columns:
    TT_TU|TT_10|TT_STD|TT|TMK: temperature c
    TNK: temperature_min c
    TXK: temperature_max c
    RF_TU|RF_10|RF_STD|UPM: humidity pct
    TD|TD_10|TD_STD: dewpoint c
    P: pressure sea_level hpa
    P0|PP_10|P_STD|PM: pressure station hpa
    F|FF_10|FM: wind_speed ms
    D|DD_10: wind_direction deg
    FX|FX_10|FX_911: wind_gust ms
    R1|RWS_10|RSK: precipitation amount mm
    GS_10|FG_LBERG|FG_STRAHL: solar_radiation jcm2
    SDK|SD_10: sunshine amount h
    SD_SO: sunshine amount mins
    NM|V_N: cloud_cover okta
    V_TE010|V_TE010M: soil_temperature c
knmi:
  signature: [STN, YYYYMMDD]
  zone: UTC
  time: [YYYYMMDD, HH|H]
  missing: {DD: 990}
  columns:
    T|TG: temperature c 0.1
    TN: temperature_min c 0.1
    TX: temperature_max c 0.1
    U|UG: humidity pct
    TD: dewpoint c 0.1
    P|PG: pressure sea_level hpa 0.1
    FH|FG: wind_speed ms 0.1
    DD|DDVEC: wind_direction deg
    FX|FXX: wind_gust ms 0.1
    RH: precipitation amount mm 0.1
    Q: solar_radiation jcm2
    SQ: sunshine amount h 0.1
    N|NG: cloud_cover okta
    EV24: evaporation amount mm 0.1
environment_canada:
  signature: [Temp Flag|Mean Temp Flag]
  zone: standard
  station: Climate ID
  heading: 'Climate Identifier\W+(?P<station>\w+)'
  columns: {Wind Dir (10s deg): wind_direction deg 10}
met_eireann:
  signature: [date, ind, rain]
  zone: UTC
  heading: 'Station Name: (?P<station>[^,\r\n]+)'
  columns:
    temp: temperature c
    mint|mintp: temperature_min c
    maxt|maxtp: temperature_max c
    msl: pressure sea_level hpa
    cbl: pressure station hpa
    wdsp: wind_speed kt
    sun: sunshine amount h
    clamt: cloud_cover
meteoswiss:
  signature: [station_abbr, reference_timestamp]
  zone: UTC
  station: station_abbr
  columns:
    tre200h0|tre200s0|tre200d0: temperature c
    tre200dn: temperature_min c
    tre200dx: temperature_max c
    ure200h0|ure200s0|ure200d0: humidity pct
    tde200h0|tde200s0: dewpoint c
    prestah0|prestas0|prestad0: pressure station hpa
    pp0qffh0|pp0qffs0|pp0qffd0: pressure sea_level hpa
    pp0qnhh0|pp0qnhs0|pp0qnhd0: pressure altimeter hpa
    fkl010h0|fkl010z0|fkl010d0: wind_speed ms
    dkl010h0|dkl010z0|dkl010d0: wind_direction deg
    fkl010h1|fkl010z1|fkl010d1: wind_gust ms
    gre000h0|gre000z0|gre000d0: solar_radiation wm2
    sre000h0|sre000z0|sre000d0: sunshine amount mins
    erefaoh0|erefaod0: evaporation amount mm
    tso010hs|tso010s0|tso010d0: soil_temperature c
    rre150h0|rre150z0|rka150d0: precipitation amount mm
meteo_france_synop:
  signature: [numer_sta, date]
  zone: UTC
  station: numer_sta
  columns:
    t: temperature k
    u: humidity pct
    td: dewpoint k
    pres: pressure station pa
    pmer: pressure sea_level pa
    ff: wind_speed ms
    dd: wind_direction deg
    raf10: wind_gust ms
    rr3: precipitation amount mm
meteo_france_overseas: {like: meteo_france, pattern: '\n"?9[78]\d{6}\b', zone: standard}
meteo_france:
  signature: [NUM_POSTE, AAAAMMJJHH|AAAAMMJJ]
  zone: UTC
  station: NUM_POSTE
  time: [AAAAMMJJHH|AAAAMMJJ]
  columns:
    T|TM: temperature c
    TN: temperature_min c
    TX: temperature_max c
    U|UM: humidity pct
    TD: dewpoint c
    PSTAT: pressure station hpa
    PMER|PMERM: pressure sea_level hpa
    FF|FFM: wind_speed ms
    DD: wind_direction deg
    FXI: wind_gust ms
    RR1|RR: precipitation amount mm
    GLO|GLOT: solar_radiation jcm2
    INS|INST: sunshine amount mins
    N: cloud_cover okta
inmet:
  pattern: BULBO SECO
  zone: UTC
  heading: 'CODIGO \(WMO\):;(?P<station>\w+)'
  columns: {'PRECIPITAÇÃO TOTAL, HORÁRIO (mm)': precipitation amount mm}
geosphere:
  signature: [time, station, tl, rf]
  columns:
    tl: temperature c
    rf: humidity pct
    p: pressure station hpa
    pred: pressure sea_level hpa
    ff: wind_speed ms
    ffx: wind_gust ms
    dd: wind_direction deg
    rr: precipitation amount mm
    cglo: solar_radiation wm2
    so: sunshine amount secs
    so_h: sunshine amount h
    tb10: soil_temperature c
bmkg:
  signature: [Tanggal, Tavg|Tn|RR]
  date_orders: [dmy]
  columns:
    Tn: temperature_min c
    Tx: temperature_max c
    Tavg: temperature c
    RR: precipitation amount mm
    ss: sunshine amount h
    ff_avg: wind_speed ms
reanalysis:
  signature: [t2m, d2m|sp]
  zone: UTC
  columns: {d2m: dewpoint, sp: pressure station, msl: pressure sea_level, RH: humidity pct}
fluxnet:
  signature: [TIMESTAMP_START, TIMESTAMP_END]
  time: [TIMESTAMP_END]
  columns: {TA|TA_F: temperature c, RH: humidity pct, PA|PA_F: pressure station kpa, P|P_F: precipitation amount mm}
bom_daily:
  signature: [9am Temperature (°C)]
  columns: {9am Temperature (°C)|3pm Temperature (°C): ignore, 9am relative humidity (%): humidity pct,
            9am MSL pressure (hPa): pressure sea_level hpa}
bom_climate:
  signature: [Bureau of Meteorology station number]
  station: Bureau of Meteorology station number
  columns: {Days of accumulation of maximum temperature|Days of accumulation of minimum temperature: ignore}
rp5:
  signature: [T, Po|P0, U]
  pattern: rp5|ff10
  date_orders: [dmy]
  columns:
    T: temperature c
    U: humidity pct
    Td: dewpoint c
    Po|P0: pressure station mmhg
    P: pressure sea_level mmhg
    Ff: wind_speed ms
synoptic_letters:
  signature: [T|Ttb, U|Tm]
  columns:
    T|Ttb: temperature
    Tn|Tm: temperature_min
    Tx: temperature_max
    U: humidity pct
    Td: dewpoint
    P: pressure
    R|RR: precipitation
    ff: wind_speed
