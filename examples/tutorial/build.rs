//! Joins the Rust blocks of the tutorial into one program.

const PAGE: &str = "../../docs/first-game.md";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={PAGE}");
    let page = std::fs::read_to_string(PAGE)?;
    let code: String = page.split("```").filter_map(|block| block.strip_prefix("rust")).collect();
    Ok(std::fs::write(std::env::var("OUT_DIR")? + "/tutorial.rs", code)?)
}
