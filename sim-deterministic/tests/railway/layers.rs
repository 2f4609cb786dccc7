//! The crate's modules are layers, in the groups that `lib.rs` declares them in.

use std::fs;
use std::path::{Path, PathBuf};

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

/// The first word of each path that starts at the crate's root, outside comments and unit tests.
fn imports(source: &str) -> Vec<String> {
    let lines = source.lines().take_while(|line| *line != "mod tests {");
    let code: String = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
    let word = |path: &str| path.chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
    code.split("crate::").skip(1).map(word).collect()
}

#[test]
fn no_module_imports_from_a_higher_layer() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = fs::read_to_string(root.join("lib.rs")).unwrap().replace('\r', "");
    let declared = |line: &str| Some(line.split_once("mod ")?.1.strip_suffix(';')?.to_owned());
    let (mut below, mut checked, mut upward) = (Vec::new(), 0, Vec::new());
    for layer in lib.split("\n\n") {
        let layer: Vec<String> = layer.lines().filter_map(declared).collect();
        for module in &layer {
            for file in sources(&root.join(module)) {
                let source = fs::read_to_string(&file).unwrap();
                // What the root exports could come from any layer, so that counts as upward too.
                for import in imports(&source).into_iter().filter(|import| import != module) {
                    checked += 1;
                    if !below.contains(&import) {
                        upward.push(format!("{} imports crate::{import}", file.display()));
                    }
                }
            }
        }
        below.extend(layer);
    }
    assert!(checked > 300, "only {checked} imports were found");
    assert!(upward.is_empty(), "{upward:#?}");
}
