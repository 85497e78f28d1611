//! Collections that are large enough to be read in pieces.

use cna_data::{Document, XmlError};

use crate::{document, schema};

/// Reads on one thread and on several, which must agree.
fn parse(items: &str) -> Result<Document, XmlError> {
    let types = schema(
        "class Node { string Name; [Optional] List<Node> Nodes; [Optional, SharedResource] Node Link; [XmlOnly] int Note; }",
    );
    let xml = format!(
        "<XnaContent><Asset Type='Node'><Name/><Nodes>{items}</Nodes></Asset><Resources>\
         <Resource ID='node' Type='Node'><Name/></Resource><Resource ID='int' Type='int'>1</Resource>\
         </Resources></XnaContent>"
    );
    let [one, several] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| cna_data::parse_with(&xml, &types))
    });
    assert!(one == several);
    one
}

#[test]
fn pieces_give_what_one_thread_does_even_where_the_guesses_are_wrong() {
    let leaf = |n| format!("\n<Item><Name>{n}</Name></Item>");
    let many = |count| (0..count).map(leaf).collect::<String>();
    let (long, mut random) = (many(12_000), fastrand::Rng::with_seed(6));
    let decoys = [
        format!("<!--{long}-->"),
        format!("\n<Item><Name><![CDATA[{long}]]></Name></Item>"),
        format!("\n<Item><Name/><Nodes>{long}</Nodes></Item>"),
        "\n<Item><Name>&lt;\r\n</Name><Link>node</Link><Note>1</Note></Item>\n<Item Null='true'/>"
            .into(),
    ];
    for _ in 0..6 {
        let mut part = || many(random.usize(..15_000)) + &decoys[random.usize(..4)];
        parse(&[part(), part(), part(), part()].concat()).unwrap();
    }
    for (fault, message) in [
        ("\n<Item><Nome/></Item>", "expected <Name> but found <Nome>"),
        ("\n<Item><Name/></Iten>", "the XML is malformed: expected `</Item>` but found `</Iten>`"),
        ("\n<Item><Name/><Link>int</Link></Item>", "expected Node but found Int32"),
    ] {
        let error = parse(&[&long, fault, &long, fault, &long].concat()).unwrap_err();
        assert_eq!(error.to_string(), message);
        assert!(error.span.start < long.len() + 100);
    }
}

#[test]
fn a_bad_key_is_found_among_many() {
    let entry = |key: &str| format!("<Item>{key}<Value>0</Value></Item>");
    let many: String = (0..25_000).map(|n| entry(&format!("<Key>{n}</Key>"))).collect();
    let fault = |last: &str| {
        let entries = [&*many, &entry(last), &entry("<Key>more</Key>")].concat();
        let xml = document("Generic:Dictionary[string,int]", &entries);
        let error = cna_data::parse(&xml).err()?;
        assert_eq!(Some(error.span.start), xml.rfind(last));
        Some(error.code())
    };
    let lasts = ["<Key>new</Key>", "<Key>7</Key>", "<Key Null='true'/>"];
    assert_eq!(lasts.map(fault), [None, Some("xml-id"), Some("xml-structure")]);
}
