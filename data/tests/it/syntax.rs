//! Documents as people write them.

use cna_formats::*;

use crate::{asset, document};

#[test]
fn numbers_may_run_across_lines_and_comments() {
    let expected = Value::list(vec![Vector2::new(0.0, 4.0), Vector2::new(-1500.0, 0.5)]);
    assert_eq!(
        asset("Generic:List[Framework:Vector2]", "\r\n\t0 +4 <!-- next -->\r\n -1.5E3\n.5 "),
        expected
    );
    assert_eq!(
        asset("Generic:List[Framework:Vector2]", "<Item>0 4</Item> <Item>-1500 0.5</Item>"),
        expected
    );
}

#[test]
fn every_spelling_of_a_type_means_the_same() {
    let spellings = [
        "Generic:Dictionary[string,Framework:Rectangle]",
        "System.Collections.Generic.Dictionary[System.String, Microsoft.Xna.Framework.Rectangle]",
        "System.Collections.Generic.Dictionary`2[[System.String, mscorlib],[Microsoft.Xna.Framework.Rectangle, MonoGame.Framework]]",
    ];
    let entries = vec![("hero".into(), Rectangle::new(0, 8, 16, 32).into())];
    let expected = Value::from(Dictionary { key: Type::String, value: Type::Rectangle, entries });
    for ty in spellings {
        assert_eq!(asset(ty, "<Item><Key>hero</Key><Value>0 8 16 32</Value></Item>"), expected);
    }
}

#[test]
fn text_keeps_its_spaces_and_resolves_its_references() {
    assert_eq!(
        asset("string", " a&lt;<![CDATA[<b>]]>&#x41;<!-- no -->\r\n&#13; "),
        " a<<b>A\n\r ".into()
    );
    assert_eq!(asset("string", "  "), "  ".into());
    assert_eq!(asset("char", " "), ' '.into());
    assert_eq!(asset("char[]", "a 7 32 Δ"), Value::array(vec!['a', '7', ' ', 'Δ']));
}

#[test]
fn words_mean_what_they_do_in_dotnet() {
    assert_eq!(asset("Framework:Color", "80FF0001"), Color::new(255, 0, 1, 128).into());
    assert_eq!(
        asset("System.TimeSpan", "-P1DT2M0.25S"),
        TimeSpan { ticks: -865_202_500_000 }.into()
    );
    assert_eq!(
        asset("System.DateTime", "1970-01-01T00:00:01Z"),
        DateTime::new(621_355_968_010_000_000, 1).into()
    );
    assert_eq!(asset("decimal", "-1.50"), Decimal { words: [150, 0, 0, 0x8002_0000] }.into());
    let ray = Ray::new(Vector3::new(1.0, 2.0, 3.0), Vector3::new(4.0, 5.0, 6.0));
    assert_eq!(
        asset("Framework:Ray", "<Direction>4 5 6</Direction><Position>1 2 3</Position>"),
        ray.into()
    );
    let number = |ty, text| Enum::try_from(asset(ty, text)).unwrap().number;
    assert_eq!(number("Framework:Input.Keys", "escape"), 27);
    assert_eq!(number("Framework:Input.Buttons", "A, DPadDown"), 4098);
}

#[test]
fn a_list_of_references_is_a_list_of_what_they_build_to() {
    let files = r##"<ExternalReferences>
        <ExternalReference ID="#a" TargetType="Pipeline:Graphics.Texture2DContent">..\Art\grass.v2.tga</ExternalReference>
        </ExternalReferences></XnaContent>"##;
    let ty = "Generic:List[Pipeline:ExternalReference[Pipeline:Graphics.Texture2DContent]]";
    let text = document(ty, "<Item><Reference>#a</Reference></Item><Item/>")
        .replace("</XnaContent>", files);
    let read = cna_data::parse(&text).unwrap();
    let references = ["..\\Art\\grass.v2", ""].map(|path| ExternalReference(path.into()).into());
    assert_eq!(read.root, Value::list(Items::Values(Type::Texture2D, references.into())));
    assert_eq!(&text[read.external[0].span.clone()], "..\\Art\\grass.v2.tga");
}

#[test]
fn only_xna_content_is_recognised() {
    for text in [
        "<XnaContent>",
        "\u{FEFF}<?xml version='1.0'?>\r\n<!-- <a> -->\n<XnaContent xmlns:a='b'><Ass",
    ] {
        assert!(cna_data::is_xna_content(text), "{text}");
    }
    for text in [
        "",
        "XnaContent",
        "<map><XnaContent/></map>",
        "<!-- <XnaContent> --><map/>",
        "<XnaContents/>",
    ] {
        assert!(!cna_data::is_xna_content(text), "{text}");
    }
}
