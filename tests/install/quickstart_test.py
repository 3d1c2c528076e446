"""quickstart, on a pretend machine whose tools only note how they were called."""

import shutil
import subprocess

from harness import TOP, HotlineTest

REAL_TOOLS = ["cat", "chmod", "dirname", "env", "mkdir", "tail", "touch"]
NOTE = 'echo "${0##*/} $*" >>"$HOME/calls"; cat >/dev/null; echo noise'
PRETEND_TOOLS = {
    "cc": NOTE,
    "id": 'echo "${USER_ID-0}"',
    "pkg-config": 'test "$2" != "${LACKING-}"',
    "sudo": 'echo sudo >>"$HOME/calls"; "$@"',
    "apt-get": NOTE,
    "make": f"""
        case $1 in
        -q) test -x hotline ;;
        *) {NOTE}; test -z "${{BROKEN-}}" && cat ../program >hotline && chmod +x hotline ;;
        esac""",
}


class Quickstart(HotlineTest):
    def script(self, name, body):
        self.write(name, f"#!/bin/sh\n{body}\n").chmod(0o755)

    def setUp(self):
        super().setUp()
        for name, body in PRETEND_TOOLS.items():
            self.script(f"bin/{name}", body)
        for name in REAL_TOOLS:
            (self.folder / "bin" / name).symlink_to(shutil.which(name))
        self.script("the tree/configure", f"{NOTE}; touch Makefile")
        self.script("the tree/program", 'echo "in $PWD with $# of $*"; cat')
        self.write("the tree/quickstart", (TOP / "quickstart").read_text()).chmod(0o755)

    def quickstart(self, *arguments, status=0, **environment):
        self.write("calls", "")
        done = subprocess.run(
            ["the tree/quickstart", *arguments],
            cwd=self.folder,
            env={"PATH": str(self.folder / "bin"), "HOME": str(self.folder), **environment},
            input="piped",
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        self.calls = (self.folder / "calls").read_text()
        return done

    def test_the_program_gets_the_folder_the_arguments_and_both_streams(self):
        done = self.quickstart("report", "a b", LACKING="zlib")
        self.assertEqual(done.stdout, f"in {self.folder} with 2 of report a b\npiped")

    def test_a_second_run_is_quiet_and_opens_the_demo(self):
        self.quickstart()
        done = self.quickstart()
        self.assertIn("1 of --demo", done.stdout)
        self.assertEqual((done.stderr, self.calls), ("", ""))

    def test_only_what_is_missing_is_installed_and_named(self):
        said = self.quickstart(LACKING="libcjson").stderr
        self.assertIn("apt-get install -y --no-install-recommends libcjson-dev\n", self.calls)
        self.assertNotIn("sudo", self.calls)
        for command in ("apt-get install libcjson-dev", "dnf install cjson-devel", "brew install"):
            self.assertIn(command, said)

    def test_another_user_than_root_goes_through_sudo(self):
        self.quickstart(LACKING="zlib", USER_ID="1000")
        self.assertIn("sudo\napt-get install", self.calls)

    def test_without_apt_it_says_what_to_install(self):
        (self.folder / "bin" / "apt-get").unlink()
        self.assertIn("dnf install zlib-devel", self.quickstart(status=2, LACKING="zlib").stderr)

    def test_a_failed_build_shows_its_log(self):
        done = self.quickstart(status=2, BROKEN="yes")
        self.assertIn("noise", done.stderr)
        self.assertIn("build/quickstart.log", done.stderr)
        self.assertEqual(done.stdout, "")
