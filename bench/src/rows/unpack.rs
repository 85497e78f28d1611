//! `unpack`, on all cores and on one. No peer unpacks these files.

use cna_testkit::{copy_folder, corpus};

use super::Row;
use crate::bench::{CONTENT, OUR_OUTPUT};
use crate::race::Contender;

pub const ROWS: &[Row] = &[Row {
    name: "unpack",
    work: "Unpack XNA's 77 files in the corpus, and prove them",
    run: |bench| {
        copy_folder(&corpus("xnb/xna"), &bench.path(CONTENT));
        let contender = |name, jobs: &[&str]| {
            let arguments = [&["unpack", CONTENT, "-o", OUR_OUTPUT], jobs].concat();
            Contender::commands(name, vec![bench.command(&bench.program, arguments)])
                .cold(bench.path(OUR_OUTPUT))
        };
        bench.race(vec![contender("cna-content", &[]), contender("cna-content `-j1`", &["-j1"])])
    },
}];
