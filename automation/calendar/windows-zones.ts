/** Outlook's names for zones. Those that are a city's name, such as "Tokyo Standard Time", need no entry. */
import { timeZoneNamed } from "../../core/time-zones.ts";

const PLACES = `Dateline=Etc/GMT+12, Aleutian=Adak, Hawaiian=Honolulu, Alaskan=Anchorage,
  Pacific (Mexico)=Tijuana, Pacific=Los Angeles, US Mountain=Phoenix, Mountain (Mexico)=Mazatlan,
  Mountain=Denver, Yukon=Whitehorse, Central America=Guatemala, Central=Chicago,
  Easter Island=Easter, Central (Mexico)=Mexico City, Canada Central=Regina, SA Pacific=Bogota,
  Eastern (Mexico)=Cancun, Eastern=New York, Haiti=Port-au-Prince, Cuba=Havana,
  US Eastern=America/Indiana/Indianapolis, Turks And Caicos=Grand Turk, Paraguay=Asuncion,
  Atlantic=Halifax, Venezuela=Caracas, Central Brazilian=Cuiaba, SA Western=La Paz,
  Pacific SA=Santiago, Newfoundland=St Johns, Tocantins=Araguaina, E. South America=Sao Paulo,
  SA Eastern=Cayenne, Argentina=America/Argentina/Buenos_Aires, Greenland=America/Nuuk,
  Magallanes=Punta Arenas, Saint Pierre=Miquelon, GMT=London, Greenwich=Reykjavik,
  Morocco=Casablanca, W. Europe=Berlin, Central Europe=Budapest, Romance=Paris,
  Central European=Warsaw, W. Central Africa=Lagos, Jordan=Amman, GTB=Bucharest,
  Middle East=Beirut, Egypt=Cairo, E. Europe=Chisinau, Syria=Damascus, West Bank=Hebron,
  South Africa=Johannesburg, FLE=Europe/Kyiv, Israel=Jerusalem, South Sudan=Juba, Sudan=Khartoum,
  Libya=Tripoli, Namibia=Windhoek, Arabic=Baghdad, Turkey=Istanbul, Arab=Riyadh, Belarus=Minsk,
  Russian=Moscow, E. Africa=Nairobi, Iran=Tehran, Arabian=Dubai, Azerbaijan=Baku,
  Russia Time Zone 3=Samara, Georgian=Tbilisi, Caucasus=Yerevan, Afghanistan=Kabul,
  West Asia=Tashkent, Ekaterinburg=Yekaterinburg, Pakistan=Karachi, India=Asia/Kolkata,
  Sri Lanka=Colombo, Nepal=Asia/Kathmandu, Central Asia=Bishkek, Bangladesh=Dhaka,
  Myanmar=Asia/Yangon, SE Asia=Bangkok, Altai=Barnaul, W. Mongolia=Hovd, North Asia=Krasnoyarsk,
  N. Central Asia=Novosibirsk, China=Shanghai, North Asia East=Irkutsk, W. Australia=Perth,
  Aus Central W.=Eucla, Transbaikal=Chita, North Korea=Pyongyang, Korea=Seoul,
  Cen. Australia=Adelaide, AUS Central=Darwin, E. Australia=Brisbane, AUS Eastern=Sydney,
  West Pacific=Port Moresby, Tasmania=Hobart, Russia Time Zone 10=Srednekolymsk,
  Central Pacific=Guadalcanal, Russia Time Zone 11=Kamchatka, New Zealand=Auckland,
  Chatham Islands=Chatham, Tonga=Tongatapu, Samoa=Apia, Line Islands=Kiritimati,
  Coordinated Universal Time=UTC`;

const BY_NAME = new Map(
  PLACES.split(/,\s+/).map((entry) => entry.toLowerCase().split("=") as [string, string]),
);

export function windowsZone(name: string): string | undefined {
  const short = name.toLowerCase().replace(/ (standard|daylight) time/, "");
  const place = BY_NAME.get(short) ?? (short === name.toLowerCase() ? undefined : short);
  return place && timeZoneNamed(place);
}
