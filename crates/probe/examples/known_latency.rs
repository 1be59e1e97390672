//! Holds `estimated-cycles` to a chain of multiplications, each of which takes three cycles on
//! Intel's cores since Nehalem and on AMD's Zen.

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
fn main() {
    use tourlab_probe::{clock::now_ns, cycles};

    const LAPS: u64 = 1000;
    const CYCLES: u64 = LAPS * 100 * 3;
    for _ in 0..10 {
        let reading = cycles::estimate(50_000_000, &mut || {
            let began_ns = now_ns();
            // SAFETY: the loop changes only the two registers that it is given, and the flags.
            unsafe {
                std::arch::asm!(
                    "2:", ".rept 100", "imul {product}, {product}", ".endr", "dec {laps}", "jnz 2b",
                    product = inout(reg) 3_u64 => _, laps = inout(reg) LAPS => _,
                    options(nostack),
                );
            }
            now_ns() - began_ns
        });
        let estimate = reading.value.unwrap_or(0);
        println!(
            "{estimate} of {CYCLES}: {:+.2}%",
            100.0 * (estimate as f64 / CYCLES as f64 - 1.0)
        );
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn main() {
    eprintln!(
        "Arm's cores differ in how long a multiplication takes, so this is for x86-64 alone."
    );
}
