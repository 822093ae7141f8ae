# A file of each make, written for the test. `head` is its first lines, and `row` a template for each row.
# In a row, d is the time and u its Unix seconds; t, f and k are temperature; h is humidity; p is pressure;
# x and y are indoor decoys. test_makes.py lists the rest. `holds` are the initials of the variables in the file.
AcuRite:
  head: 'Sensor Name,Sensor Type,Timestamp,Temperature ( F ),Humidity ( RH ),Dew Point ( F ),Heat Index ( F ),Feels Like ( F ),Wind Chill ( F ),Barometric Pressure ( INHG ),Accumulated Rain ( IN ),Wind Speed ( MPH ),Wind Average ( MPH ),Wind Direction,Wired Sensor Temperature,Wired Sensor Humidity'
  row: 'Yard,5in1,{d:%Y/%m/%d %I:%M %p},{f},{h:.0f},{df},{x},{x},{x},{inhg:.2f},0,3,2,180,,'
Govee:
  head: 'Timestamp for sample frequency every 1 min min, Temperature_Celsius,Relative_Humidity'
  row: '{d:%Y-%m-%d %H:%M:%S}, {t}, {h}'
  holds: th
SwitchBot:
  head: 'Date,Temperature_Celsius(℃),Relative_Humidity(%),DPT(℃),VPD(kPa),Abs Humidity(g/m³)'
  row: '"{d:%b %d, %Y %I:%M %p}",{t},{h},{dp},0.5,7.1'
  holds: th
Aranet:
  head: 'Time(DD/MM/YYYY H:mm:ss),Carbon dioxide(ppm),Temperature(°C),Relative humidity(%),Atmospheric pressure(hPa)'
  row: '{d:%d/%m/%Y %-H:%M:%S},500,{t},{h},{p}'
Kestrel:
  head: |-
    "Device Name","WEATHER - 1"
    "Device Model","5500L"
    "Serial Number","2"
    "FORMATTED DATE_TIME","Temperature","Wet Bulb Temp","Relative Humidity","Barometric Pressure","Altitude","Station Pressure","Wind Speed","Heat Index","Dew Point","Density Altitude"
    "YYYY-MM-DD HH:MM:SS","°F","°F","%","inHg","ft","inHg","mph","°F","°F","ft"
  row: '"{d:%Y-%m-%d %I:%M:%S %p}","{f}","{x}","{h}","{inhg:.3f}","10","{inhg:.3f}","1","{x}","{df}","100"'
Lascar EasyLog:
  head: 'EasyLog USB,Time,Celsius(°C),Humidity(%rh),Dew Point(°C),Serial Number'
  row: '{i},{d:%Y-%m-%d %H:%M:%S},{t},{h},{dp}'
  holds: th
Weathercloud:
  head: 'Date (Europe/Madrid);Inside temperature (°C);Temperature (°C);Wind chill (°C);Inside dew point (°C);Dew point (°C);Inside heat index (°C);Heat index (°C);Inside humidity (%);Humidity (%);Gust of wind (m/s);Average wind speed (m/s);Average wind direction (°);Atmospheric pressure (hPa);Rain (mm);Rain rate (mm/h);'
  row: '{d:%d/%m/%Y %H:%M:%S};{x};{t};{x};1;{dp};1;1;{y};{h};1;1;20;{p};0;0;'
  decimal: ','
  encoding: utf-16-le
Weathercloud, short names:
  head: 'Date (Europe/Madrid);Tempin (°C);Temp (°C);Chill (°C);Dewin (°C);Dew (°C);Heatin (°C);Heat (°C);Humin (%);Hum (%);Wspdhi (m/s);Wspdavg (m/s);Wdiravg (°);Bar (hPa);Rain (mm);Rainrate (mm/h);'
  row: '{d:%Y-%m-%d %H:%M:%S};{x};{t};{x};1;{dp};1;1;{y};{h};1;1;20;{p};0;0;'
  decimal: ','
  encoding: utf-16
Ambient Weather API:
  head: 'dateutc,tempinf,humidityin,baromrelin,baromabsin,tempf,humidity,winddir,windspeedmph,windgustmph,hourlyrainin,dailyrainin,feelsLike,dewPoint,dewPointin,date'
  row: '{u}000,{x},{y},{inhg:.3f},{inhg:.3f},{f},{h},10,2,3,0,0,1,{df},50,{d:%Y-%m-%dT%H:%M:%S}.000Z'
OpenWeather history:
  head: 'dt,dt_iso,timezone,city_name,lat,lon,temp,visibility,dew_point,feels_like,temp_min,temp_max,pressure,sea_level,grnd_level,humidity,wind_speed,wind_deg,wind_gust,rain_1h,rain_3h,snow_1h,clouds_all,weather_id,weather_main'
  row: '{u},{d:%Y-%m-%d %H:%M:%S} +0000 UTC,0,Hanoi,21,105,{k:.2f},,280,280,279,290,{p},,,{h},2,100,,,,,40,800,Clear'
weatherlink.com:
  head: |-
    "Farm"
    "3/11/23 12:00 AM : 1 Month"
    "","Barometer","Barometer","Inside Temp/Hum","Inside Temp/Hum","ISS","ISS","ISS","ISS"
    "","WLL","WLL","WLL","WLL","Vue","Vue","Vue","Vue"
    "","","","","","","","",""
    "Date & Time","Barometer - in Hg","Absolute Pressure - in Hg","Inside Temp - °F","Inside Hum - %","Temp - °F","High Temp - °F","Hum - %","Wet Bulb - °F"
  row: '"{d:%-m/%-d/%y %-I:%M %p}","{inhg:.3f}","{inhg:.3f}","{x}","{y}","{f}","{f}","{h}","40"'
  encoding: cp1252
WsWin:
  head: |-
    Datum,Zeit,Temp. I. 0,Temp. A. 1,Feuchte I. 0,Feuchte A. 1,Luftdruck,Regen,Wind,Richtung
    ,,°C,°C,%,%,hPa,l/m²,km/h,°
  row: '{d:%d.%m.%Y},{d:%H:%M},{x},{t},{y},{h},{p},0,1,100'
  encoding: cp1252
EasyWeather with a header:
  head: "No.\tTime\tInterval(mi)\tIndoor Humidity(%)\tIndoor Temperature(°C)\tOutdoor Humidity(%)\tOutdoor Temperature(°C)\tAbsolute Pressure(Hpa)\tWind(m/s)\tGust(m/s)\tDirection\tRelative Pressure(Hpa)\tDewpoint(°C)\tWindchill(°C)\tHour Rainfall(mm)\t24 Hour Rainfall(mm)\tTotal Rainfall(mm)"
  row: "{i}\t{d:%d-%m-%Y %H:%M}\t60\t{y}\t{x}\t{h}\t{t}\t{p}\t1\t2\tNW\t{p}\t{dp}\t1\t0\t0\t3"
  encoding: utf-16
pywws:
  row: '{d:%Y-%m-%d %H:%M:%S},5,{y:.0f},{x},{h:.0f},{t},{p},1.0,2.0,4,300.3,0'
rtl_433:
  head: 'time,msg,codes,model,id,channel,battery_ok,temperature_C,humidity,wind_avg_km_h,wind_dir_deg,rain_mm,mic'
  row: '{d:%Y-%m-%d %H:%M:%S},,,Fineoffset-WH24,12,,1,{t},{h},3.2,100,52.1,CRC'
  holds: th
InfluxDB:
  head: |-
    #group,false,false,true,true,false,false,true,true
    #datatype,string,long,dateTime:RFC3339,dateTime:RFC3339,dateTime:RFC3339,double,string,string
    #default,_result,,,,,,,
    ,result,table,_start,_stop,_time,_value,_field,_measurement
  row: ",,0,2023-01-01T00:00:00Z,2023-04-01T00:00:00Z,{d:%Y-%m-%dT%H:%M:%SZ},{t},temperature,weather\n,,1,2023-01-01T00:00:00Z,2023-04-01T00:00:00Z,{d:%Y-%m-%dT%H:%M:%SZ},{h},humidity,weather"
  holds: th
Grafana:
  head: |-
    sep=,
    "Time","Temperature","Humidity","Pressure"
  row: '{d:%Y-%m-%d %H:%M:%S},{t} °C,{h}%,{p} hPa'
Synoptic:
  head: |-
    # STATION: KSLC
    # STATION NAME: Salt Lake
    # LATITUDE: 40.7
    Station_ID,Date_Time,altimeter_set_1,air_temp_set_1,relative_humidity_set_1,wind_speed_set_1,dew_point_temperature_set_1d
    ,,Pascals,Celsius,%,m/s,Celsius
  row: 'KSLC,{d:%m/%d/%Y %H:%M} MST,{pa:.0f},{t},{h},2,{dp}'
CIMIS:
  head: 'Stn Id,Stn Name,CIMIS Region,Date,Hour (PST),Jul,ETo (in),qc,Precip (in),qc,Sol Rad (Ly/day),qc,Vap Pres (mBars),qc,Air Temp (F),qc,Rel Hum (%),qc,Dew Point (F),qc,Wind Speed (mph),qc,Wind Dir (0-360),qc,Soil Temp (F),qc'
  row: '6,Davis,Sac,{d:%-m/%-d/%Y},{d:%H}00,70,0, ,0, ,0, ,10, ,{f}, ,{h}, ,{df}, ,2, ,100, ,50, '
  holds: th
GeoSphere Austria:
  head: 'time,station,tl,rf,p,pred,rr,ff,dd'
  row: '{d:%Y-%m-%dT%H:%M}+00:00,105,{t},{h},{p},{p},0,1,100'
SMHI:
  head: |-
    Stationsnamn;Stationsnummer;Stationsnät;Mäthöjd (meter över marken)
    Lund;53430;SMHI;2.0

    Parameternamn;Beskrivning;Enhet
    Lufttemperatur;momentanvärde, 1 gång/tim;celsius

    Tidsperiod (fr.o.m);Tidsperiod (t.o.m);Höjd (meter över havet);Latitud
    1961-01-01 00:00:00;2023-04-01 00:00:00;73.0;55.7

    Datum;Tid (UTC);Lufttemperatur;Kvalitet;;Tidsutsnitt:
  row: '{d:%Y-%m-%d;%H:%M:%S};{t};G'
  holds: t
AEMET:
  head: |-
    "Madrid, Retiro"
    Actualizado: lunes, 13 marzo 2023 a las 23:22 hora oficial

    "Fecha y hora oficial","Temperatura (ºC)","Velocidad del viento (km/h)","Dirección del viento","Racha (km/h)","Dirección de racha","Precipitación (mm)","Presión (hPa)","Tendencia (hPa)","Humedad (%)"
  row: '"{d:%d/%m/%Y %H:%M}","{t}","3","Nordeste","9","Norte","0.0","{p}","0.1","{h}"'
  encoding: cp1252
INMET station table:
  head: '"Data";"Hora (UTC)";"Temp. Ins. (C)";"Temp. Max. (C)";"Temp. Min. (C)";"Umi. Ins. (%)";"Umi. Max. (%)";"Umi. Min. (%)";"Pto Orvalho Ins. (C)";"Pressao Ins. (hPa)";"Pressao Max. (hPa)";"Vel. Vento (m/s)";"Dir. Vento (m/s)";"Raj. Vento (m/s)";"Chuva (mm)"'
  row: '"{d:%d/%m/%Y}";"{d:%H%M}";"{t}";"{hi}";"{lo}";"{h}";"99";"1";"{dp}";"{p}";"1";"1";"100";"5";"0"'
  decimal: ','
Met Office MIDAS:
  head: |-
    Conventions,G,BADC-CSV,1
    title,G,uk-hourly-weather-obs
    long_name,air_temperature,air temperature,degC
    date_valid,G,2023-01-01 00:00:00,2023-12-31 23:59:59
    data
    ob_time,id,id_type,src_id,wind_speed_unit_id,wind_direction,wind_speed,msl_pressure,air_temperature,dewpoint,wetb_temp,stn_pres,rltv_hum,air_temperature_q,msl_pressure_q,air_temperature_j,meto_stmp_time
  row: '{d:%Y-%m-%d %H:%M:%S},3772,WMO,708,4,100,5,{p},{t},{dp},{lo},{p},{h},6,6,,2023-04-01 00:00:00'
NSRDB:
  head: |-
    Source,Location ID,City,Latitude,Longitude,Time Zone,Temperature Units,Pressure Units
    NSRDB,1,-,39,-105,-7,c,mbar
    Year,Month,Day,Hour,Minute,GHI,Dew Point,Temperature,Pressure,Relative Humidity,Precipitable Water,Wind Speed
  row: '{d:%Y,%-m,%-d,%-H},0,0,{dp},{t},{p},{h},1,2'
PVGIS:
  head: |-
    Latitude (decimal degrees): 45.000
    time(UTC),T2m,RH,G(h),WS10m,WD10m,SP
  row: '{d:%Y%m%d:%H%M},{t},{h},0,1,100,{pa}'
meteoblue:
  head: |-
    location,Basel,Basel,Basel
    lat,47.7,47.7,47.7
    variable,Temperature,Relative Humidity,Mean Sea Level Pressure
    unit,°C,%,hPa
    level,2 m elevation corrected,2 m,MSL
    resolution,hourly,hourly,hourly
    aggregation,None,None,None
    ,,,
    timestamp,Basel Temperature [2 m elevation corrected],Basel Relative Humidity [2 m],Basel Mean Sea Level Pressure [MSL]
  row: '{d:%Y%m%dT%H%M},{t},{h},{p}'
METER ZENTRA:
  head: |-
    z6-01,Port 1,Port 1,Port 1,Port 1,Port 1,Port 8,Port 8
    # Records: 72,ATMOS 41,ATMOS 41,ATMOS 41,ATMOS 41,ATMOS 41,Barometer,Barometer
    Timestamps, mm Precipitation, °C Air Temperature, RH Relative Humidity, kPa Atmospheric Pressure, °C RH Sensor Temp, kPa Reference Pressure, °C Logger Temperature
  row: '{d:%m/%d/%Y %I:%M:%S %p},0,{t},{fr:.2f},{kpa:.2f},{x},99.1,{x}'
Weather Underground, copied from the page:
  head: 'Date,Time,Temperature,Dew Point,Humidity,Wind,Speed,Gust,Pressure,Precip. Rate.,Precip. Accum.,UV,Solar'
  row: "{d:%Y/%m/%d,%I:%M %p},{f}\_°F,{df}\_°F,{h:.0f}\_°%,North,1.0\_°mph,2.0\_°mph,{inhg:.2f}\_°in,0.00\_°in,0.00\_°in,0,0 w/m²"
French by hand:
  head: 'Date;Heure;Température extérieure (°C);Température intérieure (°C);Humidité relative (%);Pression atmosphérique (hPa);Point de rosée;Pluie (mm)'
  row: '{d:%d/%m/%Y;%Hh%M};{t};{x};{h};{p};{dp};0'
  decimal: ','
  encoding: cp1252
Vietnamese by hand:
  head: |-
    TRẠM KHÍ TƯỢNG LÁNG
    STT,Ngày,Giờ,Nhiệt độ không khí (oC),Độ ẩm tương đối (%),Khí áp (mb),Lượng mưa (mm),Hướng gió,Tốc độ gió (m/s)
  row: '{i},{d:%d/%m/%Y},{d:%-H}h,{t},{h},{p},-,NE,2'
Synoptic letters:
  head: 'Năm,Tháng,Ngày,Giờ,T,U,P'
  row: '{d:%Y,%m,%d,%H},{t},{h},{p}'
Vietnamese dates in words:
  head: 'Thời gian,Nhiệt độ (°C),Độ ẩm (%),Áp suất (hPa)'
  row: '{d:%Hh%M ngày %d tháng %m năm %Y},{t},{h},{p}'
Spanish by hand:
  head: 'Año;Mes;Día;Hora;Temp. aire (°C);HR (%);Presión atm. (hPa)'
  row: '{d:%Y;%m;%d;%H:%M};{t};{h};{p}'
  decimal: ','
Italian by hand:
  head: 'Data;Ora;Temperatura (°C);Umidità (%);Pressione (hPa)'
  row: '{d:%d/%m/%Y;%H.%M};{t};{h};{p}'
  decimal: ','
Polish by hand:
  head: 'Czas;Temperatura [°C];Wilgotność [%];Ciśnienie [hPa]'
  row: '{d:%Y-%m-%d %H:%M:%S};{t};{h};{p}'
  decimal: ','
Spreadsheet days and fractions:
  head: 'Date,Time,Temp,Hum,Pres'
  row: '{sd:.0f},{dayfr:.6f},{t},{h},{p}'
Spreadsheet days:
  head: 'Date,Temp,Hum,Pres'
  row: '{ser:.6f},{t},{h},{p}'
JavaScript dates:
  head: 'date,temp,hum,pres'
  row: '{d:%a %b %d %Y %H:%M:%S} GMT+0000 (Coordinated Universal Time),{t},{h},{p}'
IFTTT:
  head: 'date,temp,hum,pres'
  row: '"{d:%B %d, %Y at %I:%M%p}",{t},{h},{p}'
Spaces, one name for date and time:
  head: 'timestamp temp hum pres'
  row: '{d:%Y-%m-%d %H:%M:%S} {t} {h} {p}'
Spaces, units in brackets:
  head: 'Date        Time      Temp (C)   Humidity (%)   Pressure (hPa)'
  row: '{d:%Y-%m-%d  %H:%M:%S}  {t}   {h}    {p}'
Spreadsheet, each line one quoted cell:
  head: '"time,temp,hum,pres"'
  row: '"{d:%Y-%m-%d %H:%M:%S},{t},{h},{p}"'
Spreadsheet, each line padded:
  head: 'time,temp,hum,pres;;'
  row: '{d:%Y-%m-%d %H:%M:%S},{t},{h},{p};;'
Markdown table:
  head: |-
    | time | temp | hum | pres |
    |---|---|---|---|
  row: '| {d:%Y-%m-%d %H:%M:%S} | {t} | {h} | {p} |'
Thousands marks:
  head: 'Zeit;Temperatur;Feuchte;Druck'
  row: '{d:%d.%m.%Y %H:%M};{t};{h};{p:,.1f}'
Groups above the names:
  head: |-
    ,Indoor,,Outdoor,,Pressure
    Time,Temperature(℃),Humidity(%),Temperature(℃),Humidity(%),Relative(hPa)
  row: '{d:%Y-%m-%d %H:%M:%S},{x},{y},{t},{h},{p}'
Groups below the names:
  head: |-
    Time,Temperature,Temperature,Humidity,Pressure
    ,Indoor,Outdoor,Outdoor,hPa
  row: '{d:%Y-%m-%d %H:%M:%S},{x},{t},{h},{p}'
Ecowitt:
  head: 'Time,Indoor Temperature(℃),Indoor Humidity(%),Outdoor Temperature(℃),Outdoor Humidity(%),Dew Point(℃),Feels Like(℃),Wind(m/s),Gust(m/s),Wind Direction(°),ABS Pressure(hpa),REL Pressure(hpa),Solar Rad.(w/m2),UVI,Hourly Rain(mm),Event Rain(mm),Daily Rain(mm),CH1 Temperature(℃),CH1 Humidity(%)'
  row: '{d:%Y/%-m/%-d %-H:%M},{x},{y},{t},{h},{dp},1,1,1,10,{p},{p},0,0,0,0,0,{x},{y}'
Ecowitt in Italian:
  head: 'Ora,Temperatura interna(℃),Umidità interna(%),Temperatura esterna(℃),Umidità esterna(%),Punto di rugiada(℃),Temperatura percepita(℃),Pressione assoluta(hpa),Pressione relativa(hpa)'
  row: '{d:%Y/%-m/%-d %-H:%M},{x},{y},{t},{h},{dp},1,{p},{p}'
Ecowitt in Dutch:
  head: 'Tijd,Binnentemperatuur(℃),Binnen luchtvochtigheid(%),Buitentemperatuur(℃),Buiten luchtvochtigheid(%),Dauwpunt(℃),Gevoelstemperatuur(℃),Abs. luchtdruk(hpa)'
  row: '{d:%Y/%-m/%-d %-H:%M},{x},{y},{t},{h},{dp},1,{p}'
Campbell TOA5:
  head: |-
    "TOA5","a"
    "TIMESTAMP","RECORD","BattV_Min","PTemp_C_Avg","AirTC_Avg","RH","BP_mbar_Avg","T107_C_Avg","Rain_mm_Tot","WS_ms_S_WVT","WindDir_D1_WVT"
    "TS","RN","Volts","Deg C","Deg C","%","mbar","Deg C","mm","meters/second","Deg"
    "","","Min","Avg","Avg","Smp","Avg","Avg","Tot","WVc","WVc"
  row: '"{d:%Y-%m-%d %H:%M:%S}",{i},12,{x},{t},{h},{p},{x},0,2,100'
FLUXNET:
  head: 'TIMESTAMP_START,TIMESTAMP_END,TA,RH,PA,P,WS,WD,TS'
  row: '{d:%Y%m%d%H%M},{d:%Y%m%d%H%M},{t},{h},{kpa:.2f},0,1,100,{x}'
Tenths:
  head: 'time,temp (0.1 °C),rh,pressure (0.1 hPa)'
  row: '{d:%Y-%m-%d %H:%M:%S},{t10:.0f},{h},{p10:.0f}'
Weather Display:
  head: 'day month year hour minute temperature humidity dewpoint barometer windspeed gustspeed direction rainlastmin dailyrain monthlyrain yearlyrain heatindex'
  row: ' {d:%e %-m %Y %-H}  0 {t} {h} {dp} {p} 1 2 100 0.0 0.0 3.0 30.0 {t}'
Tinytag:
  head: |-
    ,Time,1,2,3
    S/N,,1,1,1
    Type,,TGP-4500,TGP-4500,TGP-4500
    Description,,a,a,a
    Property,,Temperature,Humidity,Dew Point
  row: '{i},{d:%Y-%m-%d %H:%M:%S},{t} °C,{h} %RH,{dp} °C'
  holds: th
Home Assistant:
  head: 'entity_id,state,last_changed'
  row: "sensor.gw2000_outdoor_temperature,{t},{d:%Y-%m-%dT%H:%M:%S}.000Z\nsensor.gw2000_indoor_temperature,{x},{d:%Y-%m-%dT%H:%M:%S}.000Z\nsensor.gw2000_humidity,{h},{d:%Y-%m-%dT%H:%M:%S}.000Z\nsensor.gw2000_relative_pressure,{p},{d:%Y-%m-%dT%H:%M:%S}.000Z"
USCRN with a header:
  head: 'WBANNO UTC_DATE UTC_TIME LST_DATE LST_TIME CRX_VN LONGITUDE LATITUDE T_CALC T_HR_AVG T_MAX T_MIN P_CALC SOLARAD SUR_TEMP RH_HR_AVG'
  row: '53104 {d:%Y%m%d %H%M %Y%m%d %H%M} 2.6 -80 30 {t} {t} {hi} {lo} 0.0 0 {x} {h}'
  holds: th
NDBC real time:
  head: |-
    #YY  MM DD hh mm WDIR WSPD GST  WVHT   DPD   APD MWD   PRES  ATMP  WTMP  DEWP  VIS PTDY  TIDE
    #yr  mo dy hr mn degT m/s  m/s     m   sec   sec degT   hPa  degC  degC  degC  nmi  hPa    ft
  row: '{d:%Y %m %d %H %M} 120  5.0  6.0    MM    MM    MM  MM {p}  {t}  {x}  {dp}   MM -0.3    MM'
NDBC before 1999:
  head: 'YY MM DD hh WD   WSPD GST  WVHT  DPD   APD  MWD  BAR    ATMP  WTMP  DEWP  VIS'
  row: '{d:%y %m %d %H} 120  5.0  6.0 99.00 99.00 99.00 999 {p}  {t}  {x}  {dp} 99.0'
Cumulus:
  row: '{d:%d/%m/%y,%H:%M},{t},{h:.0f},{dp},1.0,3.0,200,0.0,0.0,{p},100.2,{x},{y:.0f},2.0,{t},{t},0.0,0,0.00,0.00,{t},0,0.0,200,0.0,0.0'
Cumulus with decimal commas:
  row: '{d:%d.%m.%y;%H.%M};{t};{h:.0f};{dp};1,0;3,0;200;0,0;0,0;{p};100,2;{x};{y:.0f};2,0;{t};{t}'
  decimal: ','
Météo-France hourly:
  head: 'NUM_POSTE;NOM_USUEL;LAT;LON;ALTI;AAAAMMJJHH;RR1;QRR1;FF;DD; T;QT;TD;TN;TX;U;PMER;PSTAT'
  row: '01014002;ARBENT;46.2;5.6;534;{d:%Y%m%d%H};0.0;1;2.0;100;{t};1;{dp};{lo};{hi};{h:.0f};;{p}'
Meteostat bulk:
  row: '{d:%Y-%m-%d,%H},{t},{dp},{h:.0f},0.0,,100,5.4,,{p},,3'
Meteostat:
  head: 'time,temp,dwpt,rhum,prcp,snow,wdir,wspd,wpgt,pres,tsun,coco'
  row: '{d:%Y-%m-%d %H:%M:%S},{t},{dp},{h},0.0,,100,5.4,,{p},,3'
HOBOware in French:
  head: |-
    "Titre de tracé : 1"
    "#";"Date Heure, GMT+01:00";"Temp., °C (LGR S/N: 2, SEN S/N: 2, LBL: air)";"HR, % (LGR S/N: 2, SEN S/N: 2)";"Arrêté (LGR S/N: 2)"
  row: '{i};{d:%m.%d.%y %I:%M:%S %p};{t};{h};'
  holds: th
  decimal: ','
HOBOconnect:
  head: '#,Date-Time (EST/EDT),Ch: 1 - Temperature   (°C),Ch: 2 - RH   (%),Dew Point   (°C),Host Connected'
  row: '{i},{d:%m/%d/%Y %H:%M:%S},{t},{h},{dp},'
  holds: th
HOBOlink:
  head: 'Line#,Date,"Temperature (S-THB 1:2-1), *C, Farm","RH (S-THB 1:2-2), %, Farm","Pressure (S-BPB 1:3-1), mbar, Farm"'
  row: '{i},{d:%m/%d/%y %H:%M:%S} +0100,{t},{h},{p}'
INMET:
  head: |-
    REGIÃO:;CO
    UF:;DF
    CODIGO (WMO):;A001
    DATA DE FUNDAÇÃO (YYYY-MM-DD):;2000-05-07
    DATA (YYYY-MM-DD);HORA (UTC);PRECIPITAÇÃO TOTAL, HORÁRIO (mm);PRESSAO ATMOSFERICA AO NIVEL DA ESTACAO, HORARIA (mB);PRESSÃO ATMOSFERICA MAX.NA HORA ANT. (AUT) (mB);TEMPERATURA DO AR - BULBO SECO, HORARIA (°C);TEMPERATURA DO PONTO DE ORVALHO (°C);TEMPERATURA MÁXIMA NA HORA ANT. (AUT) (°C);UMIDADE REL. MAX. NA HORA ANT. (AUT) (%);UMIDADE RELATIVA DO AR, HORARIA (%);
  row: '{d:%Y-%m-%d;%H:%M};0;{p};{p};{t};{dp};{hi};99;{h:.0f};'
  decimal: ','
  encoding: cp1252
INMET BDMEP:
  head: |-
    Nome: X
    Codigo Estacao: A001
    Data Inicial: 2023-03-11

    Data Medicao;Hora Medicao;PRESSAO ATMOSFERICA AO NIVEL DA ESTACAO, HORARIA(mB);TEMPERATURA DA CPU DA ESTACAO(°C);TEMPERATURA DO AR - BULBO SECO, HORARIA(°C);UMIDADE RELATIVA DO AR, HORARIA(%);
  row: '{d:%Y-%m-%d;%H%M};{p};{x};{t};{h};'
  decimal: ','
Davis, tabs:
  head: "\t\tTemp\tHi\tLow\tOut\tDew\tWind\tWind\t\t\tIn \tIn\nDate\tTime\tOut\tTemp\tTemp\tHum\tPt.\tSpeed\tDir\tBar  \tRain\tTemp\tHum"
  row: "{d:%-m/%d/%y\t%-I:%M %p}\t{f}\t{f}\t{f}\t{h:.0f}\t{df}\t2.0\tNNE\t{inhg:.3f}\t0.00\t70\t40"
Davis, saved as CSV:
  head: |-
    ,,Temp,Hi,Low,Out,Dew,Wind,Wind,,,In ,In
    Date,Time,Out,Temp,Temp,Hum,Pt.,Speed,Dir,Bar  ,Rain,Temp,Hum
  row: '{d:%d/%m/%Y,%H:%M},{t},{hi},{lo},{h:.0f},{dp},1.6,NNE,{p},0.00,{x},40'
Netatmo:
  head: |-
    Name;Long;Lat;ModuleName;ModuleType
    Home;4.1;50.1;Garden;Outdoor
    Timestamp;"Timezone : UTC";Temperature;Humidity
  row: '{u};"{d:%Y/%m/%d %H:%M:%S}";{t};{h:.0f}'
  holds: th
Weather Underground, daily history:
  head: "\nTime,TemperatureC,DewpointC,PressurehPa,WindDirection,WindDirectionDegrees,WindSpeedKMH,WindSpeedGustKMH,Humidity,HourlyPrecipMM,Conditions,Clouds,dailyrainMM,SoftwareType,DateUTC<br>"
  row: "{d:%Y-%m-%d %H:%M:%S},{t},{dp},{p},West,270,1,2,{h:.0f},0.0,,,0.0,WeeWX,{d:%Y-%m-%d %H:%M:%S},\n<br>"
Iowa Mesonet:
  head: |-
    #DEBUG: Format Typ    -> comma
    #DEBUG: Time Period   -> 2023-03-11 00:00:00+00:00 2023-04-01
    #DEBUG: Time Zone     -> Etc/UTC
    station,valid,lon,lat,tmpf, dwpf, relh, drct, sknt, p01i, alti, mslp
  row: 'JFK,{d:%Y-%m-%d %H:%M},1,2,{f},{df},{h},10,2,T,{inhg:.3f},M'
DWD ten minutes:
  head: 'STATIONS_ID;MESS_DATUM;  QN;PP_10;TT_10;TM5_10;RF_10;TD_10;eor'
  row: '   44;{d:%Y%m%d%H%M};  3; {p}; {t}; {x}; {h}; {dp};eor'
DWD moisture:
  head: 'STATIONS_ID;MESS_DATUM;QN_8;ABSF_STD;VP_STD;TF_STD;P_STD;TT_STD;RF_STD;TD_STD;eor'
  row: '   44;{d:%Y%m%d%H};  3; 5;9;{lo};{p}; {t}; {h}; {dp};eor'
Visual Crossing:
  head: 'name,datetime,temp,feelslike,dew,humidity,precip,precipprob,preciptype,snow,windgust,windspeed,winddir,sealevelpressure,cloudcover,conditions,stations'
  row: '"Hanoi, VN",{d:%Y-%m-%dT%H:%M:%S},{f},{f},{df},{h},0,0,,0,3,2,100,{p},10,"Rain, Overcast","a,b"'
Open-Meteo:
  head: |-
    latitude,longitude,elevation,utc_offset_seconds,timezone,timezone_abbreviation
    52.5,13.4,38.0,3600,Europe/Berlin,CET

    time,temperature_2m (°F),relativehumidity_2m (%),apparent_temperature (°F),surface_pressure (hPa),temperature_80m (°F),soil_temperature_0cm (°F)
  row: '{d:%Y-%m-%dT%H:%M},{f},{h},1,{p},{x},{x}'
Environment Canada in French:
  head: '"Longitude (x)","Nom de la Station","ID climatologique","Date/Heure (HNL)","Année","Mois","Jour","Heure (HNL)","Temp (°C)","Temp Indicateur","Point de rosée (°C)","Hum. rel (%)","Dir. du vent (10s deg)","Pression à la station (kPa)","Hmdx","Refroid. éolien","Temps"'
  row: '"-73,7","MTL","702","{d:%Y-%m-%d %H:%M}","{d:%Y}","{d:%m}","{d:%d}","{d:%H:%M}","{t}","","{dp}","{h:.0f}","25","{kpa:.2f}","","","ND"'
  decimal: ','
Spreadsheet, dates with midnights:
  head: 'Date,Time,Temp,Hum,Pres'
  row: '{d:%Y-%m-%d} 00:00:00,{d:%H:%M:%S},{t},{h},{p}'
Spreadsheet, times with its epoch:
  head: 'Date,Time,Temp,Hum,Pres'
  row: '{d:%Y-%m-%d},1899-12-30 {d:%H:%M:%S},{t},{h},{p}'
Parts as floats:
  head: 'year,month,day,hour,temp,hum,pres'
  row: '{d:%Y.0,%-m.0,%-d.0,%-H.0},{t},{h},{p}'
Parts in reverse:
  head: 'hour,day,month,year,temp,hum,pres'
  row: '{d:%-H,%-d,%-m,%Y},{t},{h},{p}'
Parts with the name of the month:
  head: 'year,month,day,hour,temp,hum,pres'
  row: '{d:%Y,%B,%-d,%-H},{t},{h},{p}'
In before the name:
  head: 'time,In Temp (°C),Temp (°C),In Hum (%),Hum (%),Bar'
  row: '{d:%Y-%m-%d %H:%M:%S},{x},{t},{y},{h},{p}'
In before the unit:
  head: 'time,Temperatur in °C,Feuchte in %,Druck in hPa'
  row: '{d:%Y-%m-%d %H:%M:%S},{t},{h},{p}'
Units for names:
  head: 'time,°C,%RH,hPa'
  row: '{d:%Y-%m-%d %H:%M:%S},{t},{h},{p}'
Typographic minus:
  head: 'time,temp,hum,pres,note'
  row: '{d:%Y-%m-%d %H:%M:%S},{t},{h},{p},−{x}'
WeeWX:
  head: 'dateTime,usUnits,interval,barometer,inTemp,outTemp,outHumidity'
  row: '{u},1,60,{inhg:.3f},70,{f},{h}'
Ambient Weather:
  head: 'Date,Simple Date,Outdoor Temperature (°F),Feels Like (°F),Outdoor Humidity (%)'
  row: '{d:%Y-%m-%dT%H:%M:%S}-06:00,{d:%Y-%m-%d %H:%M:%S},{f},{x},{h}'
  holds: th
Tempest:
  head: 'device_id,bucket_step_minutes,timestamp,pressure,temperature,humidity'
  row: '1,60,{u},{p},{t},{h},'
Netatmo indoors:
  head: 'Timestamp;Timezone : UTC;Temperature;Humidity;CO2;Noise;Pressure'
  row: '{u};{d:%Y/%m/%d %H:%M:%S};{x};{y};500;35;{p}'
  holds: p
Weather Underground:
  head: 'Date;Time;Temperature_F;Humidity_%;Wind;Speed_mph;Pressure_in'
  row: '{d:%m/%d/%Y;%I:%M %p};{f};{h};SSW;1.0;{inhg:.2f}'
EasyWeather:
  row: "{i}\t{d:%d-%m-%Y %H:%M}\t60\t{y}\t{x}\t{h}\t{t}\t{p}\t1.0\t2.0\tNW\t{p}\t0"
Davis:
  head: "                  Temp     Hi   Out          In\n  Date    Time     Out   Temp   Hum    Bar Temp\n-----------------------------------------------"
  row: '{d:%d/%m/%y  %I:%M%p}    {t}   {hi}    {h:.0f} {p} {x}'
NOAA ISD:
  head: 'STATION,DATE,TMP,DEW,SLP'
  row: '01001099999,{d:%Y-%m-%dT%H:%M:%S},"{t10:+05.0f},1","{dp10:+05.0f},1","{p10:.0f},1"'
NOAA ISD with no header:
  row: '01001099999,{d:%Y-%m-%dT%H:%M:%S},4,70,8,9,A,FM-12,9,V,"100,1,N,0010,1",,,"{t10:+05.0f},1","{dp10:+05.0f},1","{p10:.0f},1"'
NOAA ISD-Lite:
  row: '{d:%Y %m %d %H} {t10:5.0f} {dp10:5.0f} {p10:.0f}   100    20 -9999     0 -9999'
NOAA LCD:
  head: 'STATION,DATE,HourlyDryBulbTemperature,HourlyRelativeHumidity,HourlyWetBulbTemperature'
  row: '72000099999,{d:%Y-%m-%dT%H:%M:%S},{f},{h},40'
  holds: th
NOAA GHCNh:
  head: 'STATION|DATE|temperature|temperature_Quality_Code|relative_humidity|sea_level_pressure'
  row: 'X|{d:%Y-%m-%dT%H:%M:%S}|{t}|1|{h}|{p}'
NOAA GSOD:
  head: 'STATION,DATE,TEMP,TEMP_ATTRIBUTES,STP,FRSHTT'
  row: '1,{d:%Y-%m-%d},{f},24,{stp:05.1f},000000'
  holds: tp
  every: 1D
NOAA GHCN-Daily:
  head: 'STATION,DATE,TAVG,TMAX'
  row: 'USC00000001,{d:%Y-%m-%d},{t},15.0'
  holds: t
  every: 1D
NOAA GHCN-Daily in tenths:
  head: 'STATION,DATE,LATITUDE,LONGITUDE,ELEVATION,NAME,TAVG,TMAX_ATTRIBUTES'
  row: 'USC00000001,{d:%Y-%m-%d},1,2,3,A,{t10:.0f},'
  holds: t
  every: 1D
USCRN:
  row: '53104 {d:%Y%m%d %H%M %Y%m%d %H%M} 2.6 -80 30 {t} {lo} {hi} {lo} 0.0 0 0 0 0 0 0 C {x} 0 0 0 0 0 {h} 0 0 0 0 0 0 0 0 0 0 0'
  holds: th
NASA POWER:
  head: |-
    -BEGIN HEADER-
    Dates (month/day/year): 03/11/2023 through 05/21/2023 in LST
    -END HEADER-
    YEAR,DOY,T2M,RH2M,PS
  row: '{d:%Y,%j},{t},{h},{kpa:.2f}'
  every: 1D
KNMI:
  head: "# T = Temperatuur (in 0.1 graden Celsius)\n# STN,YYYYMMDD,   HH,    T,   RH,    P,    U\n"
  row: '  260,{before:%Y%m%d},{hour_ending:5},{t10:5.0f},   -1,{p10:.0f},{h:5.0f}'
Environment Canada:
  head: 'Climate ID,Date/Time (LST),Temp (°C),Temp Flag,Rel Hum (%),Stn Press (kPa)'
  row: '1,{d:%Y-%m-%d %H:%M},{t},,{h},{kpa:.2f}'
Met Éireann:
  head: |-
    Station Name: A

    date,ind,rain,ind,temp,ind,wetb,vappr,rhum,msl
  row: '{d:%d-%b-%Y %H:%M},0,0.0,0,{t},0,{lo},9.1,{h},{p}'
MeteoSwiss:
  head: 'station_abbr;reference_timestamp;tre005h0;tre200h0;ure200h0;prestah0'
  row: 'ABC;{d:%d.%m.%Y %H:%M};{x};{t};{h};{p}'
Météo-France SYNOP:
  head: 'numer_sta;date;pmer;t;u;pres;'
  row: '07001;{d:%Y%m%d%H%M%S};mq;{k:.2f};{h};{pa:.0f};'
BoM daily observations:
  head: |-
    "Daily Weather Observations for A"

    ,Date,Minimum temperature (°C),Maximum temperature (°C),9am Temperature (°C),9am relative humidity (%)
  row: ',{d:%Y-%m-%d},{lo},{hi},{x},{h}'
  holds: th
  encoding: cp1252
  every: 1D
BoM Climate Data Online:
  head: 'Product code,Bureau of Meteorology station number,Year,Month,Day,Minimum temperature (Degree C),Maximum temperature (Degree C)'
  row: 'A,001,{d:%Y,%m,%d},{lo},{hi}'
  holds: t
  every: 1D
rp5:
  head: |-
    # rp5.ru
    "Местное время";"T";"Po";"Pa";"U"
  row: '"{d:%d.%m.%Y %H:%M}";"{t}";"{mmhg}";"0.3";"{h}";'
BMKG:
  head: 'Tanggal,Tn,Tx,Tavg,RH_avg,RR,ss'
  row: '{d:%d-%m-%Y},{lo},{hi},{t},{h},8888,5.5'
  holds: th
  every: 1D
Cumulus MX 5:
  row: '{d:%d/%m/%y %H:%M},{u},{t},{h:.0f},{dp},1.0,3.0,200,0.0,0.0,{p},100.2,{x},{y:.0f},2.0,{t},{t},,,0.00'
DWD hourly:
  head: 'STATIONS_ID;MESS_DATUM;QN_9;TT_TU;RF_TU;eor'
  row: '44;{d:%Y%m%d%H};3;{t};{h};eor'
  holds: th
Meteostat bulk with a header:
  head: 'year,month,day,hour,temp,temp_source,rhum,rhum_source,pres,pres_source'
  row: '{d:%Y,%-m,%-d,%-H},{t},metar,{h},metar,{p},metar'
Météo-France overseas:
  head: 'NUM_POSTE;AAAAMMJJHH;T;U;PSTAT'
  row: '97418110;{d:%Y%m%d%H};{t};{h};{p}'
NASA POWER with rain as a rate:
  head: |-
    PRECTOTCORR  Precipitation Corrected (mm/day)
    YEAR,MO,DY,HR,T2M,RH2M,PRECTOTCORR
  row: '{d:%Y,%-m,%-d,%-H},{t},{h},0'
  holds: th
Home Assistant statistics:
  head: "statistic_id\tunit\tstart\tmin\tmax\tmean"
  row: "sensor.outside_temperature\t°C\t{d:%d.%m.%Y %H:%M}\t{lo}\t{hi}\t{t}"
  holds: t
Japanese:
  head: '年月日時,気温(℃),室内温度(℃),相対湿度(％),現地気圧(hPa),蒸気圧(hPa)'
  row: '{d:%Y/%-m/%-d %-H:%M:%S},{t},{x},{h},{p},9.1'
  encoding: cp932
Korean:
  head: '지점,일시,기온(°C),습도(%),증기압(hPa),현지기압(hPa),지면온도(°C)'
  row: '108,{d:%Y-%m-%d %H:%M},{t},{h},9.1,{p},{x}'
  encoding: cp949
Russian:
  head: 'Дата;Температура, °C;Влажность, %;Давление, mmHg'
  row: '{d:%d.%m.%Y %H:%M};{t};{h};{mmhg}'
  encoding: cp1251
JSON lines:
  row: '{{"time": {u}, "outdoor": {{"temp_c": {t}, "humidity": {h}}}, "indoor": {{"temp_c": {x}}}, "pressure": {p}}}'
