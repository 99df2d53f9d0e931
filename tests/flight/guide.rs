//! The guide to ships quotes its example.

#[test]
fn each_block_of_the_guide_is_part_of_the_example() {
    let unindented = |text: &str| text.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let example = unindented(include_str!("../../examples/dogfight.rs"));
    let blocks: Vec<_> =
        include_str!("../../docs/ships.md").split("```rust,ignore\n").skip(1).collect();
    assert!(!blocks.is_empty());
    for block in blocks {
        let (code, _) = block.split_once("```").unwrap();
        assert!(example.contains(&unindented(code)), "{code}");
    }
}
