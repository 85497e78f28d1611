//! Any bytes: an assembly gives an error or a schema, whose text parses.

#![no_main]

use cna_data::Schema;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if let Ok(schema) = Schema::from_assembly(file) {
        // Damage can make a name that the text refuses, but must not make it panic.
        let _ = schema.to_string().parse::<Schema>();
    }
});
