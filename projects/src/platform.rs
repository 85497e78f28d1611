//! MGCB's platforms, present and retired.

use cna_formats::Platform as Header;
use cna_pipeline::Result;

use crate::listing::Word;

#[derive(Debug)]
pub(crate) struct Platform {
    /// As MGCB spells it, in `$(Platform)` too.
    pub name: &'static str,
    pub header: Header,
    pub family: Family,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    /// Its graphics hardware reads DXT.
    Desktop,
    /// Its graphics hardware wants ETC, PVRTC or ASTC.
    Mobile,
    /// Its formats are not public, or not little-endian.
    Console,
}

const fn platform(name: &'static str, header: Header, family: Family) -> Platform {
    Platform { name, header, family }
}

/// MGCB's default.
pub(crate) static WINDOWS: Platform = platform("Windows", Header::Windows, Family::Desktop);
pub(crate) static DESKTOP_GL: Platform = platform("DesktopGL", Header::DesktopGl, Family::Desktop);

static OTHERS: [Platform; 20] = [
    platform("DesktopVK", Header::DesktopVk, Family::Desktop),
    platform("MacOSX", Header::MacOs, Family::Desktop),
    platform("WindowsGDK", Header::WindowsGdk, Family::Desktop),
    platform("RaspberryPi", Header::RaspberryPi, Family::Desktop),
    platform("Web", Header::Web, Family::Desktop),
    platform("NativeClient", Header::NativeClient, Family::Desktop),
    platform("WindowsStoreApp", Header::WindowsStore, Family::Desktop),
    platform("WindowsPhone", Header::WindowsPhone7, Family::Desktop),
    platform("WindowsPhone8", Header::WindowsPhone8, Family::Desktop),
    platform("PlayStationMobile", Header::PlayStationMobile, Family::Desktop),
    platform("Android", Header::Android, Family::Mobile),
    platform("iOS", Header::Ios, Family::Mobile),
    platform("Ouya", Header::Ouya, Family::Mobile),
    platform("Xbox360", Header::Xbox360, Family::Console),
    platform("XboxOne", Header::XboxOne, Family::Console),
    platform("XboxSeries", Header::XboxSeries, Family::Console),
    platform("PlayStation4", Header::PlayStation4, Family::Console),
    platform("PlayStation5", Header::PlayStation5, Family::Console),
    platform("PSVita", Header::Vita, Family::Console),
    platform("Switch", Header::Switch, Family::Console),
];

impl Platform {
    pub fn named(name: &Word) -> Result<&'static Self> {
        let all = [&WINDOWS, &DESKTOP_GL].into_iter().chain(&OTHERS);
        let former_names = [("Linux", &DESKTOP_GL), ("WindowsGL", &DESKTOP_GL)];
        let choices: Vec<_> = all.map(|it| (it.name, it)).chain(former_names).collect();
        name.choose("the platform", &choices)
    }
}
