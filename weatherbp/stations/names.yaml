# The words of column names, by meaning, in English, Vietnamese, German, French, Spanish and Portuguese, with the
# main ones in Italian, Dutch, Polish and the Nordic languages.
# Words in other scripts are under `scripts`.
# Each is in lower case, without accents, spaces or punctuation: "Nhiệt độ" is nhietdo. ° is deg and % is pct.

words:
  temperature: >-
    temperature temperatures temp tmp temperatur temperatura nhietdo lufttemperatur drybulb bulboseco tair tout
    temperatuur tbs suhu lampotila teplota
  humidity: >-
    humidity hum humid humi pctrh rh rhum relh doam feuchte feuchtigkeit luftfeuchte luftfeuchtigkeit humidit humidite humedad
    umidade humidade hygrometrie ur umidita luchtvochtigheid vochtigheid wilgotnosc luftfuktighet luftfugtighed
    utb kelembapan kelembaban
  pressure: >-
    pressure press pres baro barom barometer barometre barometro barometric bar bp apsuat khiap druck luftdruck
    pression presi presion pressao pressione luchtdruk cisnienie lufttryck lufttrykk lufttryk tekanan
  dewpoint: dewpoint dew dewp dewpt dwpt dwp dp td diemsuong taupunkt rosee rocio orvalho rugiada dauwpunt
  wind: wind vent viento vento
  wind_speed: windspeed ws wspd wdsp wv tocdogio windgeschwindigkeit windsnelheid windstrength
  wind_gust: gust gusts gst wpgt boe boen windboe rafale rafales rafaga racha rajada raj raffica windstoot giogiat
  wind_direction: winddir wd wdir wddir huonggio windrichtung windrichting windangle
  precipitation: >-
    precipitation precip prcp rain rainfall mua luongmua regen regenmenge niederschlag niederschlagshohe pluie
    precipitations lluvia precipitacion chuva precipitacao pioggia neerslag precipitazione opad nederbord nedbor curahhujan
  solar_radiation: >-
    solar radiation solarrad solrad srad swdr ghi irradiance slrw bucxa strahlung globalstrahlung sonneneinstrahlung
    rayonnement radiacion radiacao radiazione straling
  sunshine: >-
    sunshine sunhours tsun gionang sonnenschein sonnenscheindauer sonnenstunden ensoleillement insolacion insolacao
    horasdesol soleggiamento zonneschijn
  cloud_cover: >-
    cloud clouds cloudcover cloudiness skycover luongmay bewolkung bedeckung bedeckungsgrad nebulosite nubosidad
    nebulosidade nuvolosita bewolking zachmurzenie
  evaporation: >-
    evaporation evap evapotranspiration eto et0 etp bochoi verdunstung evaporacion evapotranspiracion evaporacao
    evapotranspiracao verdamping
  leaf_wetness: leafwet leafwetness blattnasse blattfeuchte humectation humectacion molhamento bagnatura bladnat
  soil: soil dat boden erdboden sol suelo solo suolo terreno bodem gleby
  # These make radiation or cloud into something else.
  other_sky: >-
    uv uvi lux klux net diffuse direct longwave terrestrial par theoretical clear energy power voltage azimuth elevation
    zenith tilted base ceiling height mid layer
  duration: duration dur duree duracion duracao
  speed: speed strength spd geschwindigkeit vitesse velocidad velocidade vel
  direction: direction dir angle bearing richtung direccion direcao
  min: min minimum low lowest thapnhat toithap minimale minima minimo tiefst
  max: max maximum high highest hi caonhat toicao maximale maxima maximo hochst
  mean: mean avg average trungbinh tb mittel mittlere moyenne moy media medio
  outdoor: >-
    outdoor outdoors outside out ext external exterior exterieur exterieure externa aussen ngoaitroi ngoai esterna
    buiten zewnetrzna ute garden backyard garten jardin
  station: station stn site location city tram estacion estacao standort
  surface: surface sfc sur
  absolute: abs absolute absoluter absolut absolue absoluta assoluta
  relative: rel relative relativer relativ relativa tuongdoi
  sea_level: sealevel sea msl meereshohe mer niveldelmar niveldomar mucnuocbien reduced
  sea_level_pressure: slp mslp pmsl qff
  altimeter_pressure: altimeter qnh
  station_pressure: qfe
  total: total accum accumulated accumulation cumulative cumul cum counter acumulada acumulado gesamt today daily
  hourly: hourly 1h horario horaria horaire
  time: >-
    time date datetime timestamp ts dt epoch unix valid utc gmt lst thoigian thoidiem zeit datum uhrzeit zeitstempel
    zeitpunkt horodatage temps fecha tiempo data createdat lastchanged lastupdated yyyymmdd tijd tid czas tanggal waktu
  year: year yr yy yyyy nam jahr jahre annee ano yearly
  month: month mo mon thang monat mois mes monthly
  day: day dy dd ngay tag jour dia
  day_of_year: doy dayofyear
  hour: hour hr hh hhmm gio stunde heure hora ora
  minute: minute mn phut minuto
  second: second sec ss giay sekunde seconde segundo
  issued: issued
  variable: entityid statisticid variable parameter element measurement metric field
  value: value state wert valeur valor giatri
  unit: unit units unitofmeasurement einheit unite unidad unidade donvi
  filler: >-
    air ambient atmospheric atmospherique atmosferica atm luft aire ar khongkhi 2m 10m of at the de del du da
    do la l d ao nivel niveau level point pt ponto punto amount sum local obs observed observation current id name
    code number ma sensor di global globale shortwave so tong mattroi
  # A column with one of these words is not the open air's own reading.
  decoy: >-
    indoor indoors inside int internal interior interieur interieure interna innen trongnha room living bedroom
    kitchen bathroom office garage basement attic greenhouse fridge freezer raum zimmer wohnzimmer keller salon chambre
    phong ground grass road water pool sst leaf wasser eau agua nuoc cpu chip board panel
    ptemp logger battery batt device case boiler tire tyre blood heater heating extra feels feel feelslike apparent chill heat index thw wet
    wetbulb humido humedo humide gefuhlte gefuhlt ressentie ressenti sensacion sensacao camnhan potential virtual globe
    skin specific vap vapor vapour dampfdruck vapeur gkg gm3 deficit depression spread flag quality qc attributes status
    error std sd stdev trend tendency tendenz change delta diff anomaly normal departure forecast previous target
    setpoint lull peak run bft beaufort rate intensity mmh mmhr inhr inh
    probability prob chance type cover source event week weekly wochen snow sunrise sunset zone timezone offset
    binnen wewnetrzna inne percepita gevoels odczuwalna rhsensor

# Letters that name a quantity only where nothing else in the name does.
letters: {t: temperature, ta: temperature, h: humidity, hr: humidity, p: pressure, et: evaporation}
# The symbols of station registers, which count only alone or with a unit.
symbols: {tx: temperature_max, tn: temperature_min, r: precipitation, rr: precipitation, ff: wind_speed}

# Japanese, Chinese, Korean and Russian words, under the word above that each stands for. They are sought anywhere in a
# name, the longest first, so a stem serves for its endings.
scripts:
  temperature: 気温 温度 气温 氣溫 溫度 기온 온도 температур
  humidity: 湿度 濕度 습도 влажност
  pressure: 気圧 气压 氣壓 기압 давлени
  dewpoint: 露点 露點 이슬점 росы
  windspeed: 風速 风速 풍속 скорость_ветра
  winddir: 風向 风向 풍향 направление_ветра
  gust: 瞬間風速 阵风 순간풍속 순간_풍속 порыв
  precipitation: 降水量 雨量 강수량 осадк
  radiation: 日射量 일사 радиаци
  sunshine: 日照時間 日照时数 일조
  cloud: 雲量 云量 전운량 облачност
  evaporation: 蒸発量 蒸发量 증발량 испарени
  soil: 土壌 土壤 地中 지중 почв
  min: 最低 最小 최저 최소 минимальн
  max: 最高 最大 최고 최대 максимальн
  mean: 平均 평균 средн
  outdoor: 室外 屋外 실외 улиц
  station: 現地 本站 현지 지점 地点 станци
  sealevel: 海面 海平面 해면
  time: 年月日 日時 日付 時刻 时间 日期 時間 일시 날짜 시간 дата время
  indoor: 室内 室內 屋内 실내 комнат
  ground: 地面 지면 초상
  vapour: 蒸気圧 水汽压 증기압
  flag: 品質 均質 現象なし 플래그
  feels: 体感 체감 ощущ

# By the keys of variables.UNITS.
units:
  c: c degc degreec degreesc celsius centigrade oc doc gradc
  f: f degf degreef degreesf fahrenheit
  k: k degk kelvin
  pct: pct percent
  fraction: fraction
  hpa: hpa mb mbar millibar millibars hectopascal hectopascals
  pa: pa pascal pascals
  kpa: kpa
  inhg: inhg
  mmhg: mmhg torr
  psi: psi
  ms: ms mps msec meterssecond meterspersecond
  kmh: kmh kph kmph kmhr
  mph: mph mileshour milesperhour
  kt: kt kts kn knot knots
  deg: deg degt degree degrees grad gr
  mm: mm millimeters millimetres
  cm: cm
  in: in inch inches
  wm2: wm2 wm wsqm wattm2 wattsm2
  whm2: whm2
  kwhm2: kwhm2
  kjm2: kjm2 kjm
  mjm2: mjm2
  jcm2: jcm2
  ly: ly langley langleys
  kwm2: kwm2
  kwhm2d: kwhm2d kwhm2day
  mjm2d: mjm2d mjm2day
  lyd: lyday
  h: hours hrs heures horas stunden
  mins: mins minutes minuten minutos
  secs: secs seconds
  okta: okta oktas octa octas achtel
  tenths: tenths

# Each month's names and their usual short forms.
months:
  - jan january januar janner janv janvier ene enero janeiro
  - feb february februar fev fevr fevrier febrero fevereiro
  - mar march marz mrz mars marzo marco
  - apr april avr avril abr abril
  - may mai mayo maio
  - jun june juni juin junio junho
  - jul july juli juil juillet julio julho
  - aug august aou aout ago agosto
  - sep sept september septembre septiembre set setembro
  - oct october okt oktober octobre octubre out outubro
  - nov november novembre noviembre novembro
  - dec december dez dezember decembre dic diciembre dezembro
