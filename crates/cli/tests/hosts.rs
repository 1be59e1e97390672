//! Reports of several runs, and `scripts/bench-remote` against an sshd on loopback.

mod common;

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command};
use std::time::Duration;

use common::{Ran, Scratch, workspace};

fn with_runs(runs: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("set.csv", "board\n5\n");
    for run in runs {
        let solvers = "--solver naive --solver warnsdorff";
        scratch
            .run(&format!("bench --boards set.csv {solvers} --runs 2 --no-profile --out {run}"))
            .exits(0);
    }
    scratch
}

#[test]
fn runs_of_two_hosts_stand_side_by_side() {
    let scratch = with_runs(&["here", "there"]);
    let mut info = scratch.json("there/run.json");
    (info["hostname"], info["cpu"]) = ("faraway".into(), "Other CPU".into());
    scratch.write("there/run.json", info.to_string());

    scratch.run("report here there --out both").exits(0).says("faraway").says("both/index.html");
    assert!(scratch.read("both/index.html").contains("Other CPU"));
    scratch.run("report here there").exits(0).says("reports/");
    scratch.run("report here there --out ./here").refuses("choose another --out");
    scratch.run("report here nowhere").refuses("nowhere");
}

#[test]
fn a_report_is_drawn_again_in_place_or_with_a_copy_of_its_records() {
    let scratch = with_runs(&["run"]);
    let [page, results] = ["run/index.html", "run/results.csv"].map(|name| scratch.read(name));
    fs::remove_file(scratch.path("run/index.html")).unwrap();
    scratch.run("report run").exits(0);
    assert_eq!(scratch.read("run/index.html"), page);

    scratch.run("report run --out copy").exits(0);
    fs::remove_dir_all(scratch.path("run")).unwrap();
    scratch.run("report copy").exits(0);
    assert_eq!(
        [scratch.read("copy/index.html"), scratch.read("copy/results.csv")],
        [page, results]
    );
}

/// A project that builds in a second. Its program names its edition and then becomes tourlab.
const STAND_IN: &str = r#"
use std::os::unix::process::CommandExt;
fn main() {
    eprintln!("EDITION on {}", if std::env::var_os("SSH_CONNECTION").is_some() { "a host" } else { "this machine" });
    panic!("{}", std::process::Command::new("TOURLAB").args(std::env::args_os().skip(1)).exec());
}"#;

const SET_UP: &str = r#"
for key in host_key user_key unknown_key; do ssh-keygen -q -t ed25519 -N '' -f $key; done
echo "[127.0.0.1]:$PORT $(cat host_key.pub)" >known_hosts
# Started by root, sshd insists on this empty folder, which its service would have made.
[ "$(id -u)" != 0 ] || mkdir -p /run/sshd
cat >sshd_config <<END
ListenAddress 127.0.0.1:$PORT
HostKey $PWD/host_key
AuthorizedKeysFile $PWD/user_key.pub
AuthenticationMethods publickey
PidFile none
StrictModes no
PermitUserRC no
SetEnv "PATH=$PATH" "RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup}" "CARGO_HOME=${CARGO_HOME:-$HOME/.cargo}"
END
cat >ssh_config <<END
Host locked
    IdentityFile $PWD/unknown_key
Host alpha beta
    IdentityFile $PWD/user_key
Host *
    HostName 127.0.0.1
    Port $PORT
    UserKnownHostsFile $PWD/known_hosts
    IdentityAgent none
    BatchMode yes
END
cd project
printf '[package]\nname = "stand-in"\nedition = "2024"\n[workspace]\n' >Cargo.toml
echo /target >.gitignore
cargo generate-lockfile --offline --quiet
git init --quiet
git add .
git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit --quiet -m Begin
"#;

/// A checkout, and an sshd that knows the hosts alpha and beta and turns away `locked`.
struct Fleet {
    scratch: Scratch,
    sshd: Child,
}

impl Fleet {
    fn start() -> Self {
        let scratch = Scratch::new();
        for folder in ["project/src", "project/scripts", "my suites"] {
            fs::create_dir_all(scratch.path(folder)).unwrap();
        }
        let script = "scripts/bench-remote";
        fs::copy(workspace().join(script), scratch.path("project").join(script)).unwrap();
        write_stand_in(&scratch, "committed code");
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let mut set_up = Command::new("sh");
        set_up.args(["-ec", SET_UP]).env("PORT", address.port().to_string());
        Ran::from(set_up.current_dir(scratch.path("")).output().unwrap()).exits(0);

        let mut sshd = Command::new("/usr/sbin/sshd");
        sshd.args(["-D", "-E"])
            .arg(scratch.path("sshd.log"))
            .arg("-f")
            .arg(scratch.path("sshd_config"));
        let mut fleet = Self { sshd: sshd.spawn().unwrap(), scratch };
        while TcpStream::connect(address).is_err() {
            assert!(fleet.sshd.try_wait().unwrap().is_none(), "{}", fleet.scratch.read("sshd.log"));
            std::thread::sleep(Duration::from_millis(20));
        }
        fleet
    }

    fn bench(&self, line: &str) -> Ran {
        let path = |name| self.scratch.path(name);
        let mut command = Command::new(path("project/scripts/bench-remote"));
        command.args(shlex::split(line).unwrap()).current_dir(path(""));
        command.env("TOURLAB_SSH", format!("ssh -F '{}'", path("ssh_config").display()));
        command.env("TOURLAB_REMOTE_DIR", path("the host's cache")).env_remove("CARGO_TARGET_DIR");
        command.output().unwrap().into()
    }
}

impl Drop for Fleet {
    fn drop(&mut self) {
        let _ = self.sshd.kill();
        let _ = self.sshd.wait();
    }
}

fn write_stand_in(scratch: &Scratch, edition: &str) {
    let source =
        STAND_IN.replace("EDITION", edition).replace("TOURLAB", env!("CARGO_BIN_EXE_tourlab"));
    scratch.write("project/src/main.rs", source);
}

#[test]
#[ignore = "needs sshd"]
fn hosts_run_the_commit_and_one_that_fails_costs_the_others_nothing() {
    let fleet = Fleet::start();
    let scratch = &fleet.scratch;
    write_stand_in(scratch, "edited code");
    scratch.write("set.csv", "id,board\nshipped,5\n");
    scratch.write("my suites/it's $mine.toml", "boards = \"../set.csv\"\nruns = 2\n");

    let suite = r#"--suite "my suites/it's \$mine.toml""#;
    let flags = "--solver naive --solver 'hybrid:weights=0.3,0.7,0.2' --case '*' --no-profile";
    let ran = fleet.bench(&format!("alpha locked beta {suite} {flags} --out 'all hosts'")).exits(1);
    let ran = ran.says("the tree is dirty").says("committed code on a host");
    let last = ran.stderr.lines().last().unwrap();
    assert!(last.starts_with("error: locked: ") && last.contains("Permission denied"), "{last}");
    assert_eq!(ran.stderr.matches("Compiling").count(), 1, "the build is kept:\n{}", ran.stderr);
    for host in ["alpha", "beta"] {
        let rows = scratch.rows(&format!("all hosts/hosts/{host}/results.csv"));
        assert_eq!(rows.len(), 4);
        assert!(rows.iter().all(|row| row["case"] == "shipped" && row["status"] == "tour"));
        assert!(scratch.read("all hosts/index.html").contains(host));
    }

    let ran = fleet.bench("alpha --boards=set.csv --solver 'exec:exit 7' --no-profile --out crash");
    ran.exits(1).says("error: alpha: ");
    assert_eq!(scratch.rows("crash/results.csv")[0]["status"], "error");
    fleet.bench("alpha --boards set.csv --solver naive --no-profile --out good").exits(0);
    fleet.bench("alpha --runs many").exits(2).says("error: alpha: invalid value 'many'");
}

#[test]
#[ignore = "needs sshd"]
fn bad_arguments_are_refused_before_any_host_is_called() {
    let fleet = Fleet::start();
    fleet.bench("alpha -v").refuses("does not begin with a dash");
    fleet.bench("--suite minimal").refuses("name a host first");
    fleet.bench("alpha alpha").refuses("named twice");
    fleet.bench("alpha --boards absent.csv").refuses("cannot read absent.csv");
    fleet.bench("alpha --against nothing").refuses("not a commit");
    fs::create_dir_all(fleet.scratch.path("old/hosts")).unwrap();
    fleet.bench("alpha --out old").refuses("earlier records");
    assert!(!fleet.scratch.read("sshd.log").contains("Accepted"));
}
