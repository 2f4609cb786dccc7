//! The fields in which two records differ.

use sim_deterministic::design::Object;

use crate::describe::{Tree, in_snake_case};

/// An object without its kind and key.
pub(crate) fn record_of(object: &Object) -> Tree {
    match Tree::of(object) {
        Tree::Variant(_, mut parts) if parts.len() == 2 => parts.remove(1),
        other => other,
    }
}

/// Tells `found` the path and the two values of each smallest part that differs.
pub(crate) fn compare(trees: [&Tree; 2], path: &str, found: &mut dyn FnMut(&str, [&Tree; 2])) {
    let within =
        |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
    match trees {
        [a, b] if a == b => {}
        [whole @ Tree::Record(a), Tree::Record(b)] if whole.position().is_none() => {
            for ((name, a), (_, b)) in a.iter().zip(b) {
                compare([a, b], &within(name), found);
            }
        }
        [Tree::Variant(name, a), Tree::Variant(other, b)] if name == other => {
            let path = within(&in_snake_case(name));
            match (&a[..], &b[..]) {
                ([a], [b]) => compare([a, b], &path, found),
                _ => compare_lists(a, b, &path, found),
            }
        }
        [Tree::List(a), Tree::List(b)] => compare_lists(a, b, path, found),
        _ => found(path, trees),
    }
}

fn compare_lists(a: &[Tree], b: &[Tree], path: &str, found: &mut dyn FnMut(&str, [&Tree; 2])) {
    if a.len() == b.len() {
        for (place, (a, b)) in a.iter().zip(b).enumerate().filter(|(_, (a, b))| a != b) {
            compare([a, b], &format!("{path}[{place}]"), found);
        }
        return;
    }
    // One entry more would shift all that follow, so only what lies between equal ends is shown.
    let head = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let tail =
        a[head..].iter().rev().zip(b[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let [a, b] = [a, b].map(|list| Tree::List(list[head..list.len() - tail].to_vec()));
    found(&format!("{path}[{head}..]"), [&a, &b]);
}
