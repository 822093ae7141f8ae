# The words of column names, by meaning, in English, Vietnamese, German, French, Spanish and Portuguese, with the
# main ones in Italian, Dutch, Polish and the Nordic languages.
# Each is in lower case, without accents, spaces or punctuation: "Nhiệt độ" is nhietdo. ° is deg and % is pct.

words:
  temperature: >-
    temperature temperatures temp tmp temperatur temperatura nhietdo lufttemperatur drybulb bulboseco tair tout
    temperatuur
  humidity: >-
    humidity hum humid humi pctrh rh rhum relh doam feuchte feuchtigkeit luftfeuchte luftfeuchtigkeit humidit humidite humedad
    umidade humidade hygrometrie ur umidita luchtvochtigheid vochtigheid wilgotnosc luftfuktighet luftfugtighed
  pressure: >-
    pressure press pres baro barom barometer barometre barometro barometric bar bp apsuat khiap druck luftdruck
    pression presi presion pressao pressione luchtdruk cisnienie lufttryck lufttrykk lufttryk
  dewpoint: dewpoint dew dewp dewpt dwpt dwp dp td diemsuong taupunkt rosee rocio orvalho rugiada dauwpunt
  wind: wind vent viento vento
  wind_speed: windspeed ws wspd wdsp wv tocdogio windgeschwindigkeit
  wind_direction: winddir wd wdir wddir huonggio windrichtung
  precipitation: >-
    precipitation precip prcp rain rainfall mua luongmua regen regenmenge niederschlag niederschlagshohe pluie
    precipitations lluvia precipitacion chuva precipitacao pioggia neerslag
  speed: speed spd geschwindigkeit vitesse velocidad velocidade vel
  direction: direction dir bearing richtung direccion direcao
  min: min minimum low lowest thapnhat minimale minima minimo tiefst
  max: max maximum high highest hi caonhat maximale maxima maximo hochst
  mean: mean avg average trungbinh tb mittel mittlere moyenne moy media medio
  outdoor: >-
    outdoor outdoors outside out ext external exterior exterieur exterieure externa aussen ngoaitroi ngoai esterna
    buiten zewnetrzna ute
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
    zeitpunkt horodatage temps fecha tiempo data createdat lastchanged lastupdated yyyymmdd tijd tid czas
  year: year yr yy yyyy nam jahr jahre annee ano yearly
  month: month mo mon thang monat mois mes monthly
  day: day dy dd ngay tag jour dia
  day_of_year: doy dayofyear
  hour: hour hr hh hhmm gio stunde heure hora ora
  minute: minute mn phut minuto
  second: second sec ss giay sekunde seconde segundo
  issued: issued
  variable: entityid variable parameter element measurement metric field
  value: value state wert valeur valor giatri
  unit: unit units unitofmeasurement einheit unite unidad unidade donvi
  filler: >-
    air ambient atmospheric atmospherique atmosferica atm luft aire ar khongkhi 2m 10m of at the de del du da
    do la l d ao nivel niveau level point pt ponto punto amount sum local obs observed observation current id name
    code number ma sensor di
  # A column with one of these words is not the open air's own reading.
  decoy: >-
    indoor indoors inside int internal interior interieur interieure interna innen trongnha room living bedroom
    kitchen bathroom office garage basement attic greenhouse fridge freezer raum zimmer wohnzimmer keller salon chambre
    phong soil ground grass road water pool sst leaf boden wasser sol eau suelo solo agua dat nuoc cpu chip board panel
    ptemp logger battery batt device case heater heating extra feels feel feelslike apparent chill heat index thw wet
    wetbulb humido humedo humide gefuhlte gefuhlt ressentie ressenti sensacion sensacao camnhan potential virtual globe
    skin specific vap vapor vapour dampfdruck vapeur gkg gm3 deficit depression spread flag quality qc attributes status
    error std sd stdev trend tendency tendenz change delta diff anomaly normal departure forecast previous target
    setpoint gust gusts lull peak run boe rafale rafaga rajada bft beaufort rate intensity mmh mmhr inhr inh
    probability prob chance type cover duration hours event week weekly wochen snow sunrise sunset zone timezone offset
    binnen wewnetrzna inne percepita gevoels odczuwalna rhsensor

# Letters that name a quantity only where nothing else in the name does.
letters: {t: temperature, ta: temperature, h: humidity, hr: humidity, p: pressure}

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
  wm2: wm2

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
