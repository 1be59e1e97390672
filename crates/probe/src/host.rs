//! Facts about the machine, to keep beside its figures.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::system_files::{SystemFiles, field, format_size, parse_size};

/// The machine that this process runs on. What it does not reveal is `None` or empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Host {
    /// Its name on the network.
    pub hostname: Option<String>,
    /// The architecture that this program was built for, such as `x86_64` or `aarch64`.
    pub architecture: String,
    /// The processor's name.
    pub cpu_model: Option<String>,
    /// How many logical cores this process may use.
    pub cores: usize,
    /// The caches of the first of those cores, innermost first.
    pub caches: Vec<Cache>,
    /// The kernel's release.
    pub kernel: Option<String>,
    /// The emulator, hypervisor or container, if one shows.
    pub virtualisation: Option<String>,
    /// The frequency governor.
    pub governor: Option<String>,
    /// The load average over the last minute.
    pub load: Option<f64>,
}

/// One cache of a core.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cache {
    /// `L1d`, `L1i`, `L2` or `L3`.
    pub name: String,
    /// Its capacity.
    pub bytes: u64,
    /// Its associativity.
    pub ways: Option<u64>,
    /// The size of a line.
    pub line_bytes: Option<u64>,
}

impl fmt::Display for Cache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name, format_size(self.bytes))?;
        self.ways.map_or(Ok(()), |ways| write!(f, " {ways}-way"))
    }
}

impl Host {
    /// Looks at the machine.
    pub fn detect() -> Self {
        Self::read(&SystemFiles::real(), std::env::consts::ARCH, &crate::cpu::allowed())
    }

    pub(crate) fn read(files: &SystemFiles, architecture: &str, cores: &[usize]) -> Self {
        let cpuinfo = files.text("proc/cpuinfo").unwrap_or_default();
        let core = format!("sys/devices/system/cpu/cpu{}", cores[0]);
        let caches = files.entries(&format!("{core}/cache"));
        Self {
            hostname: files.text("proc/sys/kernel/hostname"),
            architecture: architecture.to_owned(),
            cpu_model: arm_model(&cpuinfo).or(field(&cpuinfo, "model name").map(str::to_owned)),
            cores: cores.len(),
            caches: caches.iter().filter_map(|folder| cache(files, folder)).collect(),
            kernel: files.text("proc/sys/kernel/osrelease"),
            virtualisation: virtualisation(files, architecture, &cpuinfo),
            governor: files.text(&format!("{core}/cpufreq/scaling_governor")),
            load: files.number("proc/loadavg"),
        }
    }
}

fn cache(files: &SystemFiles, folder: &str) -> Option<Cache> {
    let text = |name| files.text(&format!("{folder}/{name}"));
    let positive = |name| parse_size(&text(name)?).filter(|&number| number > 0);
    let kind = match text("type")?.as_str() {
        "Data" => "d",
        "Instruction" => "i",
        _ => "",
    };
    Some(Cache {
        name: format!("L{}{kind}", text("level")?),
        bytes: positive("size")?,
        ways: positive("ways_of_associativity"),
        line_bytes: positive("coherency_line_size"),
    })
}

/// Arm kernels give part numbers in place of a name.
fn arm_model(cpuinfo: &str) -> Option<String> {
    let name = match (field(cpuinfo, "CPU implementer")?, field(cpuinfo, "CPU part")?) {
        ("0x41", "0xd08") => "Cortex-A72",
        ("0x41", "0xd0b") => "Cortex-A76",
        ("0x41", "0xd0c") => "Neoverse N1",
        ("0x41", "0xd40") => "Neoverse V1",
        ("0x41", "0xd49") => "Neoverse N2",
        ("0x41", "0xd4f") => "Neoverse V2",
        (maker, part) => return Some(format!("Arm implementer {maker}, part {part}")),
    };
    Some(format!("Arm {name}"))
}

fn virtualisation(files: &SystemFiles, architecture: &str, cpuinfo: &str) -> Option<String> {
    const GUEST_PRODUCTS: [&str; 5] = ["QEMU", "KVM", "VMware", "Virtual", "Google Compute"];
    if let Some(real) = files.text("proc/sys/kernel/arch").filter(|real| real != architecture) {
        return Some(format!("{architecture} emulated on {real}"));
    }
    let dmi = |name| files.text(&format!("sys/class/dmi/id/{name}")).unwrap_or_default();
    let product = format!("{} {}", dmi("sys_vendor"), dmi("product_name"));
    let is_guest = field(cpuinfo, "flags").is_some_and(|flags| flags.contains("hypervisor"))
        || GUEST_PRODUCTS.iter().any(|name| product.contains(name))
        || (product.contains("Amazon EC2") && !product.contains("metal"));
    let is_container = [".dockerenv", "run/.containerenv"].iter().any(|f| files.text(f).is_some());
    let name = match (is_container, is_guest) {
        (true, true) => "container in a virtual machine",
        (true, false) => "container",
        (false, true) => "virtual machine",
        (false, false) => return None,
    };
    Some(name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_arm_guest_is_described() {
        let (files, _folder) = SystemFiles::fake(&[
            ("proc/cpuinfo", "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd40\n"),
            ("proc/loadavg", "0.25 1.00 2.00 1/100 7\n"),
            ("sys/class/dmi/id/sys_vendor", "Amazon EC2\n"),
            ("sys/devices/system/cpu/cpu2/cache/index0/level", "1\n"),
            ("sys/devices/system/cpu/cpu2/cache/index0/type", "Data\n"),
            ("sys/devices/system/cpu/cpu2/cache/index0/size", "64K\n"),
            ("sys/devices/system/cpu/cpu2/cache/index0/ways_of_associativity", "4\n"),
        ]);
        let host = Host::read(&files, "aarch64", &[2, 3]);
        assert_eq!(host.cpu_model.as_deref(), Some("Arm Neoverse V1"));
        assert_eq!(host.caches[0].to_string(), "L1d 64K 4-way");
        assert_eq!(host.virtualisation.as_deref(), Some("virtual machine"));
        assert_eq!((host.cores, host.load, host.governor), (2, Some(0.25), None));
    }

    #[test]
    fn emulation_is_named() {
        let (files, _folder) = SystemFiles::fake(&[("proc/sys/kernel/arch", "x86_64\n")]);
        let seen = |architecture| Host::read(&files, architecture, &[0]).virtualisation;
        assert_eq!(seen("aarch64").as_deref(), Some("aarch64 emulated on x86_64"));
        assert_eq!(seen("x86_64"), None);
    }
}
