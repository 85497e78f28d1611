//! Unpacks XACT's banks, which go a folder at a time.

use std::collections::BTreeMap;

use cna_pipeline::{Utf8Path, Utf8PathBuf, catch_panic, paths};
use cna_xact::Unpacked;

use crate::commands::listing::{Listing, banks_beside, is_bank};

/// Takes the banks out of a listing. A lone sound bank brings the others of its folder along.
pub(super) fn take(listing: &mut Listing) -> Vec<Utf8PathBuf> {
    let mut banks: Vec<_> = listing.compiled.extract_if(.., |file| is_bank(file)).collect();
    if banks.iter().any(|file| paths::has_extension(file, "xsb")) {
        banks = banks_beside(&listing.root, &banks[0]);
    }
    banks.extend(listing.loose.extract_if(.., |file| is_bank(file)));
    banks
}

pub(super) fn unpack(root: &Utf8Path, banks: Vec<Utf8PathBuf>, output: &Utf8Path) -> Unpacked {
    let (mut folders, mut all) = (BTreeMap::<_, Vec<_>>::new(), Unpacked::default());
    for bank in banks {
        folders.entry(bank.parent().map(Utf8Path::to_owned)).or_default().push(bank);
    }
    for files in folders.into_values() {
        let tried =
            catch_panic(root.join(&files[0]), || Ok(cna_xact::unpack(root, &files, output)));
        let Unpacked { banks, kept, diagnostics } = tried.unwrap_or_else(|error| Unpacked {
            banks: Vec::new(),
            kept: files,
            diagnostics: vec![error],
        });
        all.banks.extend(banks);
        all.kept.extend(kept);
        all.diagnostics.extend(diagnostics);
    }
    all
}
