//! What makes timings vary. A setting that the host does not reveal gives no finding.

use super::Finding;
use crate::cgroup;
use crate::counters::pmu::KernelPmu;
use crate::host::Host;
use crate::system_files::SystemFiles;

const CPU: &str = "sys/devices/system/cpu";

pub(super) fn examine(host: &Host, files: &SystemFiles) -> Vec<Finding> {
    let findings = [
        load(host),
        Some(cores(host, files)),
        quota(host, files),
        governor(host),
        boost(files),
        smt(files),
        clock_source(files),
        Some(virtualisation(host)),
    ];
    findings.into_iter().flatten().collect()
}

fn load(host: &Host) -> Option<Finding> {
    let load = host.load?;
    let seen = format!("the load average is {load:.2} on {} cores", host.cores);
    Some(if load > host.cores as f64 / 2.0 {
        let meaning = format!("{seen}, so other work competes for cores and caches");
        Finding::warning("load", meaning, "stop the other work; `top` shows what it is")
    } else {
        Finding::ok("load", seen)
    })
}

fn cores(host: &Host, files: &SystemFiles) -> Finding {
    if KernelPmu::all(files).len() > 1 {
        Finding::warning(
            "cores",
            "this processor has cores of different speeds, so a time depends on which it gets",
            "run under `taskset -c LIST`, with one type's list from \
             /sys/bus/event_source/devices/*/cpus",
        )
    } else if host.cores == 1 {
        let meaning = "only one core is allowed, so threads cannot scale";
        Finding::warning("cores", meaning, "use a machine or CPU set with two cores or more")
    } else {
        Finding::ok("cores", format!("{} cores are allowed", host.cores))
    }
}

fn quota(host: &Host, files: &SystemFiles) -> Option<Finding> {
    let cores = cgroup::cpu_quota(files)?;
    (cores < host.cores as f64).then(|| {
        let meaning = format!("the cgroup pauses this process beyond {cores:.1} cores of CPU time");
        Finding::warning(
            "CPU quota",
            meaning,
            "limit the container with `--cpuset-cpus`, not `--cpus`",
        )
    })
}

fn governor(host: &Host) -> Option<Finding> {
    Some(match host.governor.as_deref()? {
        "performance" => Finding::ok("governor", "`performance` holds the clock rate up"),
        other => Finding::warning(
            "governor",
            format!("`{other}` changes the clock rate with the load"),
            "run `sudo cpupower frequency-set --governor performance`",
        ),
    })
}

fn boost(files: &SystemFiles) -> Option<Finding> {
    let switches = [("intel_pstate/no_turbo", "1"), ("cpufreq/boost", "0")];
    switches.into_iter().find_map(|(switch, off)| {
        Some(if files.text(&format!("{CPU}/{switch}"))? == off {
            Finding::ok("boost", "the clock does not rise above its base rate")
        } else {
            let fix = format!("run `echo {off} | sudo tee /{CPU}/{switch}`");
            Finding::warning("boost", "the clock rate follows heat and the other cores' work", fix)
        })
    })
}

fn smt(files: &SystemFiles) -> Option<Finding> {
    Some(match files.text(&format!("{CPU}/smt/active"))?.as_str() {
        "0" => Finding::ok("SMT", "the kernel sees one thread on each core"),
        _ => Finding::warning(
            "SMT",
            "logical cores share physical ones, and so slow each other",
            format!("run `echo off | sudo tee /{CPU}/smt/control`"),
        ),
    })
}

fn clock_source(files: &SystemFiles) -> Option<Finding> {
    const FOLDER: &str = "sys/devices/system/clocksource/clocksource0";
    let source = files.text(&format!("{FOLDER}/current_clocksource"))?;
    Some(if ["hpet", "acpi_pm", "jiffies", "xen"].contains(&source.as_str()) {
        Finding::warning(
            "clock",
            format!("the clock source `{source}` is slow to read or coarse"),
            format!("run `echo tsc | sudo tee /{FOLDER}/current_clocksource`"),
        )
    } else {
        Finding::ok("clock", format!("the clock source is `{source}`"))
    })
}

fn virtualisation(host: &Host) -> Finding {
    const TOPIC: &str = "virtualisation";
    match host.virtualisation.as_deref() {
        None => Finding::ok(TOPIC, "none shows"),
        Some(kind) if kind.contains("emulated") => Finding::warning(
            TOPIC,
            format!("this is {kind}, so times say nothing about real hardware"),
            "measure on a machine of that architecture",
        ),
        Some(kind) => Finding::warning(
            TOPIC,
            format!("this is a {kind}, so unseen neighbours may share its cores and caches"),
            "compare only runs made side by side, or use a dedicated machine",
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn warnings(cores: &[usize], files: &[(&str, &str)]) -> Vec<String> {
        let (files, _folder) =
            SystemFiles::fake(&[files, &[("proc/self/cgroup", "0::/")]].concat());
        let findings = examine(&Host::read(&files, "x86_64", cores), &files);
        findings.into_iter().filter(|it| it.fix.is_some()).map(|it| it.topic).collect()
    }

    #[test]
    fn each_source_of_noise_is_found_only_where_it_is() {
        let clock = "sys/devices/system/clocksource/clocksource0/current_clocksource";
        let governor = "sys/devices/system/cpu/cpu0/cpufreq/scaling_governor";
        for (topic, file, quiet, noisy) in [
            ("load", "proc/loadavg", "0.10 9 9", "1.90 0 0"),
            ("CPU quota", "sys/fs/cgroup/cpu.max", "max 100000", "150000 100000"),
            ("governor", governor, "performance", "powersave"),
            ("boost", "sys/devices/system/cpu/intel_pstate/no_turbo", "1", "0"),
            ("boost", "sys/devices/system/cpu/cpufreq/boost", "0", "1"),
            ("SMT", "sys/devices/system/cpu/smt/active", "0", "1"),
            ("clock", clock, "tsc", "hpet"),
            ("virtualisation", "proc/cpuinfo", "flags: fpu", "flags: fpu hypervisor"),
        ] {
            assert_eq!(warnings(&[0, 1], &[(file, quiet)]), [""; 0]);
            assert_eq!(warnings(&[0, 1], &[(file, noisy)]), [topic]);
        }
        assert_eq!(warnings(&[0], &[]), ["cores"]);
    }
}
