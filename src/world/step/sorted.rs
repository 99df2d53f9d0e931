//! Short lists that keep their best items, whatever the order in which they are offered.

use core::cmp::Ordering;

/// Puts `item` in its place in a sorted list. If the list is full, its last item gives way.
#[inline(always)]
pub(super) fn insert_sorted<T, const N: usize>(
    list: &mut heapless::Vec<T, N, u8>,
    item: T,
    order: impl Fn(&T, &T) -> Ordering,
) {
    if list.is_empty() {
        let _ = list.push(item);
    } else {
        insert_among(list, item, order);
    }
}

fn insert_among<T, const N: usize>(
    list: &mut heapless::Vec<T, N, u8>,
    item: T,
    order: impl Fn(&T, &T) -> Ordering,
) {
    let place = list.iter().take_while(|kept| order(kept, &item).is_le()).count();
    if place == list.len() {
        let _ = list.push(item);
    } else {
        list.truncate(N - 1);
        let _ = list.insert(place, item);
    }
}
