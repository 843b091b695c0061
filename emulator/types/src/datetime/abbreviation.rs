//! The zone abbreviations that Postgres accepts by default. `IST` is Israel's, not India's.

use super::Zone;

/// Minutes east of Greenwich, and the abbreviations that always mean that.
const FIXED: &[(i32, &str)] = &[
    (-600, "HST TAHT"),
    (-570, "MART"),
    (-540, "AKST GAMT"),
    (-480, "AKDT PST"),
    (-420, "MST PDT"),
    (-360, "CST GALT MDT"),
    (-300, "ACT CDT COT EST PET"),
    (-240, "AMT AST BOT EDT"),
    (-210, "NFT NST"),
    (-180, "ADT BRA BRT CLST GFT PMST PYST UYT WGT"),
    (-150, "NDT"),
    (-120, "BRST FNT PMDT UYST WGST"),
    (-60, "AZOT EGT FNST"),
    (0, "AZOST EGST GMT UCT UT UTC WET Z ZULU"),
    (60, "BST CET MET MEZ WAT WETDST"),
    (120, "BDST CEST CETDST EET IST MEST MESZ METDST SAST"),
    (180, "EAT EEST EETDST FET IDT"),
    (210, "IRT"),
    (240, "MSD MUT RET SCT"),
    (270, "AFT"),
    (300, "MUST MVT PKT TFT TJT UZT"),
    (345, "NPT"),
    (360, "ALMT BDT BTT KGST PKST UZST XJT YEKST"),
    (390, "MMT"),
    (420, "ALMST CXT ICT WAST"),
    (480, "AWST BNT BORT CCT HKT MYT PHT WADT"),
    (525, "ACWST"),
    (540, "AWSST JAYT JST KST PWT ULAST WDT"),
    (570, "ACST CAST"),
    (600, "AEST CHUT DDUT KDT LIGT MPT PGT TRUT YAPT"),
    (630, "ACDT ACSST CADT LHST SADT"),
    (660, "AEDT AESST PONT VUT"),
    (720, "FJT GILT MHT NZST NZT TVT WAKT WFT"),
    (765, "CHAST"),
    (780, "FJST NZDT TOT"),
    (825, "CHADT"),
];

/// Abbreviations whose offset has changed over the years, under the zone that they follow.
const VARYING: &[(&str, &str)] = &[
    ("America/Argentina/Buenos_Aires", "ARST ART"),
    ("America/Asuncion", "PYT"),
    ("America/Caracas", "VET"),
    ("America/Guyana", "GYT"),
    ("America/Santiago", "CLT"),
    ("Antarctica/Davis", "DAVT"),
    ("Antarctica/Mawson", "MAWT"),
    ("Asia/Anadyr", "ANAST ANAT"),
    ("Asia/Ashgabat", "TMT"),
    ("Asia/Baku", "AZST AZT"),
    ("Asia/Bishkek", "KGT"),
    ("Asia/Colombo", "LKT"),
    ("Asia/Irkutsk", "IRKST IRKT"),
    ("Asia/Kamchatka", "PETST PETT"),
    ("Asia/Krasnoyarsk", "KRAST KRAT"),
    ("Asia/Magadan", "MAGST MAGT"),
    ("Asia/Novosibirsk", "NOVST NOVT"),
    ("Asia/Omsk", "OMSST OMST"),
    ("Asia/Singapore", "SGT"),
    ("Asia/Tbilisi", "GEST GET"),
    ("Asia/Ulaanbaatar", "ULAT"),
    ("Asia/Vladivostok", "VLAST VLAT"),
    ("Asia/Yakutsk", "YAKST YAKT"),
    ("Asia/Yekaterinburg", "YEKT"),
    ("Asia/Yerevan", "AMST"),
    ("Atlantic/Stanley", "FKST FKT"),
    ("Australia/Lord_Howe", "LHDT"),
    ("Europe/Moscow", "MSK"),
    ("Europe/Volgograd", "VOLT"),
    ("Indian/Chagos", "IOT"),
    ("Pacific/Easter", "EASST EAST"),
    ("Pacific/Fakaofo", "TKT"),
    ("Pacific/Kiritimati", "LINT"),
    ("Pacific/Kosrae", "KOST"),
    ("Pacific/Niue", "NUT"),
    ("Pacific/Rarotonga", "CKT"),
];

/// Those of [`FIXED`] that are for daylight saving time.
const DAYLIGHT: &str = "ACDT ACSST ADT AEDT AESST AKDT ALMST AWSST AZOST BDST BRST BST CADT CDT \
    CEST CETDST CHADT CLST EDT EEST EETDST EGST FJST FNST IDT KDT KGST MDT \
    MEST MESZ METDST MSD MUST NDT NZDT PDT PKST PMDT PYST SADT ULAST UYST \
    UZST WADT WDT WETDST WGST YEKST";

fn lists(names: &str, word: &str) -> bool {
    names.split(' ').any(|name| name.eq_ignore_ascii_case(word))
}

/// Whether an abbreviation is of a fixed standard time, which `DST` may follow.
pub fn is_standard(word: &str) -> bool {
    FIXED.iter().any(|(_, names)| lists(names, word)) && !lists(DAYLIGHT, word)
}

/// The zone that an abbreviation stands for, in any case.
pub fn zone(word: &str) -> Option<Zone> {
    // Nearly every timestamp from a client ends in one of these.
    if word.eq_ignore_ascii_case("z") || word.eq_ignore_ascii_case("utc") {
        return Some(Zone::UTC);
    }
    if word.contains('/') {
        return None;
    }
    match FIXED.iter().find(|(_, names)| lists(names, word)) {
        Some((minutes, _)) => Some(Zone::fixed(minutes * 60)),
        None => Zone::abbreviated(
            VARYING.iter().find(|(_, names)| lists(names, word))?.0,
            word,
        ),
    }
}
