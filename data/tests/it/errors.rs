//! Each fault is named, with its place.

use crate::document;

#[track_caller]
fn refused(text: &str, place: &str, message: &str) {
    let error = cna_data::parse(text).unwrap_err();
    assert!(error.to_string().contains(message), "{error}");
    assert_eq!(&text[error.span], place);
}

#[test]
fn a_bad_word_is_pointed_at() {
    refused(&document("float[]", "1.5\n2,5 3"), "2,5", "is not a number such as 1.5");
    refused(&document("float[]", "1\r\n<!-- c --> 1e39"), "1e39", "fits a float");
    refused(&document("byte", " 256 "), "256", "from 0 to 255");
    refused(&document("bool", "yes"), "yes", "`true` or `false`");
    refused(&document("char", "🎮"), "🎮", "up to U+FFFF");
    refused(&document("System.TimeSpan", "00:01:00"), "00:01:00", "such as PT1M2.5S");
    refused(
        &document("Framework:PlayerIndex", "Five"),
        "Five",
        "a member of Microsoft.Xna.Framework.PlayerIndex",
    );
    refused(
        &document("Framework:Vector3[]", "1 2 3 4"),
        "1 2 3 4",
        "expected 3 values for each Vector3 but found 4",
    );
    refused(&document("int", "1 2"), "1 2", "expected 1 value for the Int32 but found 2");
}

#[test]
fn a_wrong_or_misordered_element_names_the_one_expected() {
    let map = |content| document("Generic:Dictionary[int,int]", content);
    refused(
        &map("<Item><Value>1</Value><Key>1</Key></Item>"),
        "<Value>",
        "expected <Key> but found <Value>",
    );
    refused(&map("<Item><Key>1</Key></Item>"), "</Item>", "expected <Value>");
    refused(&map("<item/>"), "<item/>", "expected <Item>");
    refused(
        &map(&"<Item><Key>1</Key><Value>1</Value></Item>".repeat(2)),
        "<Key>",
        "key is used twice",
    );
    refused(&document("string[]", "a b"), "a", "expected an element but found text");
    refused(
        &document("int[]", "<Item Null='true'/>"),
        "<Item Null='true'/>",
        "expected Int32 but found null",
    );
    refused(
        &document("string[]", "<Item Type='int'>1</Item>"),
        "<Item Type='int'>",
        "expected String but found Int32",
    );
    refused("<XnaContent><Asset>1</Asset></XnaContent>", "<Asset>", "needs a `Type` attribute");
    refused("<map/>", "<map/>", "expected <XnaContent>");
    refused(
        &document("Pipeline:ExternalReference[object]", "<Reference>#x</Reference>"),
        "#x",
        "nothing has the ID `#x`",
    );
}

#[test]
fn an_unknown_type_is_named_alone() {
    let ty = "Generic:List[Game.Level[]]";
    refused(
        &document(ty, ""),
        &format!("<Asset Type=\"{ty}\">"),
        "the type `Game.Level` is not known",
    );
    refused(
        &document("Data:Level", ""),
        "<Asset Type=\"Data:Level\">",
        "the prefix `Data:` is not declared",
    );
}

#[test]
fn entities_are_never_declared_or_fetched() {
    let doctype = "<!DOCTYPE a [<!ENTITY e SYSTEM 'secret.txt'>]>";
    refused(
        &format!("{doctype}<XnaContent><Asset Type='string'>&e;</Asset></XnaContent>"),
        doctype,
        "not allowed",
    );
    refused(&document("string", "&e;"), "&e;", "`&e;` is not known");
}

#[test]
fn nesting_is_bounded() {
    let item = "<Item Type='object[]'>";
    let nested = |depth| document("object[]", &(item.repeat(depth) + &"</Item>".repeat(depth)));
    let deepest = cna_data::parse(&nested(127)).unwrap().root;
    assert!(cna_data::write(&deepest, &[]).is_ok());
    refused(&nested(100_000), item, "nested over 128 deep");
    assert!(cna_data::parse(&document(&"Generic:List[".repeat(1000), "")).is_err());
}

#[test]
fn every_truncation_is_refused_at_a_place_in_the_text() {
    let whole = format!(
        "\u{FEFF}{}",
        document("object[]", "<Item Type='string'>é&amp;</Item><!-- 語 --><Item Null='true'/>")
    );
    assert!(cna_data::parse(&whole).is_ok());
    for (len, _) in whole.char_indices() {
        let error = cna_data::parse(&whole[..len]).unwrap_err();
        assert!(whole[..len].get(error.span).is_some());
    }
}
