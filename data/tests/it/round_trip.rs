//! What is written parses back to the same bits.

use cna_formats::*;

use crate::arbitrary::Arbitrary;

/// The compiled file, which tells NaNs apart as `==` does not.
fn compiled(root: Value, shared: Vec<Value>) -> Vec<u8> {
    cna_writers::xnb::to_vec(&Xnb { shared, ..Xnb::new(Header::default(), root) }).unwrap()
}

fn check(root: Value, shared: Vec<Value>) {
    let xml = cna_data::write(&root, &shared).unwrap();
    assert!(cna_data::is_xna_content(&xml));
    // A checkout on Windows changes the line ends.
    for text in [xml.clone(), format!("\u{FEFF}{}", xml.replace('\n', "\r\n"))] {
        let read = cna_data::parse(&text)
            .unwrap_or_else(|error| panic!("{error} at {:?}\n{xml}", error.span));
        assert_eq!(cna_data::write(&read.root, &read.shared).unwrap(), xml);
        assert!(
            compiled(read.root, read.shared) == compiled(root.clone(), shared.clone()),
            "{xml}"
        );
    }
}

#[test]
fn every_simple_type_survives() {
    for (seed, ty) in (0..).zip(Type::SIMPLE) {
        let mut values = Arbitrary::new(seed, false);
        (0..100).for_each(|_| check(values.exactly(ty, 2), Vec::new()));
    }
}

#[test]
fn nested_types_and_resources_survive() {
    for seed in 0..2000 {
        let mut values = Arbitrary::new(seed, false);
        let ty = values.ty(3);
        let shared = (0..seed % 3).map(|_| values.value(&Type::Object, 2)).collect();
        check(values.exactly(&ty, 3), shared);
    }
}

#[test]
fn the_extremes_of_time_survive() {
    check(
        Value::list(
            [i64::MIN, -1, 0, 864_000_000_000, i64::MAX].map(|ticks| TimeSpan { ticks }).to_vec(),
        ),
        Vec::new(),
    );
    check(
        Value::list(vec![DateTime::new(0, 2), DateTime::new(3_155_378_975_999_999_999, 1)]),
        Vec::new(),
    );
}

#[test]
fn a_document_reads_as_a_person_would_write_it() {
    let content = "<Item><Key>a&amp;b</Key><Value Type='Framework:Rectangle[]'>1 2 3 4</Value></Item>\
                   <Item><Key/><Value Type='Microsoft.Xna.Framework.Graphics.SpriteEffects'>3</Value></Item>\
                   <Item><Key>c</Key><Value Null='true'/></Item>";
    let expected = r#"<?xml version="1.0" encoding="utf-8"?>
<XnaContent xmlns:Framework="Microsoft.Xna.Framework" xmlns:Generic="System.Collections.Generic" xmlns:Graphics="Microsoft.Xna.Framework.Graphics">
  <Asset Type="Generic:Dictionary[string,object]">
    <Item>
      <Key>a&amp;b</Key>
      <Value Type="Framework:Rectangle[]">1 2 3 4</Value>
    </Item>
    <Item>
      <Key />
      <Value Type="Graphics:SpriteEffects">FlipHorizontally, FlipVertically</Value>
    </Item>
    <Item>
      <Key>c</Key>
      <Value Null="true" />
    </Item>
  </Asset>
</XnaContent>
"#;
    assert_eq!(
        cna_data::write(&crate::asset("Generic:Dictionary[string,object]", content), &[]).unwrap(),
        expected
    );
}

#[test]
fn what_xml_cannot_hold_is_refused_by_name() {
    let error = cna_data::write(&Effect { bytecode: Vec::new() }.into(), &[]).unwrap_err();
    assert_eq!(error.to_string(), "a value of type Effect cannot be written out in XML");
    assert!(cna_data::write(&DateTime { bits: !0 }.into(), &[]).is_err());
    assert!(cna_data::write(&Decimal { words: [!0; 4] }.into(), &[]).is_err());
}
