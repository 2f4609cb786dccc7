//! A network and mounts of a test's own, so that it can listen on every address or fill a disk.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use crate::patience::{output, waiting_on};
use crate::sandbox::Sandbox;

/// An address of the namespace that is not loopback, as a friend would see the host's.
pub(crate) const PUBLIC: &str = "192.0.2.1";

/// It lasts until it is dropped, or until the tests are killed.
pub(crate) struct Namespace(Child);

impl Namespace {
    /// Has the sandbox's programs run in a new one, where `small/` is a disk of 1 MiB.
    pub(crate) fn around(sandbox: &mut Sandbox) -> Self {
        let script = format!(
            "PATH=$PATH:/usr/sbin:/sbin; ip link set lo up; ip address add {PUBLIC}/32 dev lo; \
             mkdir small; mount -t tmpfs -o size=1m small small; echo ready; exec cat"
        );
        let mut holder = Command::new("unshare")
            .args(["--map-root-user", "--net", "--mount", "sh", "-ec", &script])
            .current_dir(sandbox.path(""))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(holder.stdout.take().unwrap()).lines();
        let said = waiting_on(holder.id(), || lines.next());
        assert!(said.is_some(), "this test needs iproute2, and leave to make user namespaces");
        let namespace = Self(holder);
        sandbox.launcher = namespace.launcher();
        namespace
    }

    fn launcher(&self) -> Vec<String> {
        let enter = format!(
            "nsenter --target {} --user --net --mount --preserve-credentials --wd",
            self.0.id()
        );
        enter.split(' ').map(str::to_owned).collect()
    }

    /// Runs a shell's commands in it.
    pub(crate) fn configure(&self, script: &str) {
        let (launcher, script) = (self.launcher(), format!("PATH=$PATH:/usr/sbin:/sbin; {script}"));
        let mut command = Command::new(&launcher[0]);
        let output = output(command.args(&launcher[1..]).args(["sh", "-ec", &script]));
        assert!(output.status.success(), "{output:?}");
    }

    /// A file on the small disk, as it is reached from outside.
    pub(crate) fn small(&self, name: &str) -> PathBuf {
        format!("/proc/{}/cwd/small/{name}", self.0.id()).into()
    }
}

impl Drop for Namespace {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = waiting_on(self.0.id(), || self.0.wait());
    }
}
