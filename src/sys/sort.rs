//! A stable sort that is compiled once. The standard one is compiled anew for every call, which
//! took a tenth of the code generated for a build script.

use std::cmp::Ordering;

pub(crate) fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let mut order = sorted_positions(items.len(), &|a, b| compare(&items[a], &items[b]));
    for position in 0..order.len() {
        // An item that was below this position has been swapped to where its successor came from.
        while order[position] < position {
            order[position] = order[order[position]];
        }
        items.swap(position, order[position]);
    }
}

/// Sorts `items`, and keeps one of each.
pub(crate) fn sort_distinct<T: Ord>(items: &mut Vec<T>) {
    sort_by(items, Ord::cmp);
    items.dedup();
}

/// Adds a name to a short sorted list, unless it is there.
pub(crate) fn insert_sorted(names: &mut Vec<String>, name: &str) {
    if let Err(position) = names.binary_search_by(|known| known.as_str().cmp(name)) {
        names.insert(position, name.to_owned());
    }
}

/// The numbers below `count`, in the order that `compare` gives them.
pub(crate) fn sorted_positions(
    count: usize,
    compare: &dyn Fn(usize, usize) -> Ordering,
) -> Vec<usize> {
    let mut order: Vec<_> = (0..count).collect();
    order.sort_by(|&a, &b| compare(a, b));
    order
}

#[test]
fn it_sorts_as_the_standard_sort_does() {
    let mut random = fastrand::Rng::with_seed(1);
    for count in 0..200 {
        let mut ours: Vec<_> = (0..count).map(|id| (random.u8(..20), id)).collect();
        let mut standard = ours.clone();
        standard.sort_by_key(|pair| pair.0);
        sort_by(&mut ours, |a, b| a.0.cmp(&b.0));
        assert_eq!(ours, standard);
    }
}
