//! The same documents through MGCB, and what we compile through FNA.

use cna_formats::{Header, Xnb};
use serde_json::json;

use crate::{asset, document};

/// Types, their XML, and the JSON that FNA's probe prints for them.
fn cases() -> Vec<(&'static str, &'static str, serde_json::Value)> {
    let vector = |x, y, z| json!({ "X": x, "Y": y, "Z": z });
    vec![
        ("sbyte[]", "-128 127", json!([-128, 127])),
        ("Generic:List[ulong]", "18446744073709551615", json!([u64::MAX])),
        ("Generic:List[double]", "0.1 -INF", json!([0.1, "-Infinity"])),
        ("Generic:List[bool]", "true 0", json!([true, false])),
        ("Generic:List[char]", "a 32 Δ", json!(["a", " ", "Δ"])),
        (
            "string[]",
            "<Item> a&lt;\n語</Item><Item Null='true'/><Item/>",
            json!([" a<\n語", null, ""]),
        ),
        ("Generic:List[System.TimeSpan]", "P1Y2M3DT4H5M6.5S", json!(["428.04:05:06.5000000"])),
        ("Framework:Color[]", "80FF0001", json!([[255, 0, 1, 128]])),
        ("Framework:Plane", "1 2 3 4", json!({ "Normal": vector(1, 2, 3), "D": 4 })),
        (
            "Framework:BoundingBox[]",
            "<Item><Min>1 2 3</Min><Max>4 5 6</Max></Item>",
            json!([{ "Min": vector(1, 2, 3), "Max": vector(4, 5, 6) }]),
        ),
        (
            "Framework:BoundingSphere",
            "<Center>1 2 3</Center><Radius>4</Radius>",
            json!({ "Center": vector(1, 2, 3), "Radius": 4 }),
        ),
        (
            "Framework:Ray",
            "<Position>1 2 3</Position><Direction>4 5 6</Direction>",
            json!({ "Position": vector(1, 2, 3), "Direction": vector(4, 5, 6) }),
        ),
        (
            "Generic:List[System.Nullable[int]]",
            "<Item>1</Item><Item Null='true'/>",
            json!([1, null]),
        ),
        ("Generic:List[Framework:Input.Buttons]", "<Item>A, Start</Item>", json!(["Start, A"])),
        (
            "Generic:List[Framework:Graphics.SpriteSortMode]",
            "<Item>Immediate</Item>",
            json!(["Immediate"]),
        ),
        (
            "Generic:Dictionary[string,Generic:List[int[]]]",
            "<Item><Key>a</Key><Value><Item>1 2</Item></Value></Item>",
            json!([["a", [[1, 2]]]]),
        ),
        (
            "Generic:Dictionary[string,object]",
            "<Item><Key>a</Key><Value Type='float'>1.5</Value></Item><Item><Key>b</Key><Value Type='bool'>1</Value></Item>",
            json!([["a", 1.5], ["b", true]]),
        ),
        (
            "Framework:Curve",
            "<PreLoop>Cycle</PreLoop><PostLoop>Linear</PostLoop><Keys>1 2 3 4 Step</Keys>",
            json!({
                "IsConstant": true, "PostLoop": "Linear", "PreLoop": "Cycle",
                "Keys": [{ "Continuity": "Step", "Position": 1, "TangentIn": 3, "TangentOut": 4, "Value": 2 }],
            }),
        ),
    ]
}

#[test]
#[ignore = "needs FNA"]
fn fna_loads_the_values_that_the_xml_spells() {
    let mut cases = cases();
    // MGCB cannot read these two.
    cases.push(("decimal[]", "-1.25", json!([-1.25])));
    cases.push((
        "System.DateTime",
        "2010-09-16T12:30:00.5Z",
        json!("2010-09-16T12:30:00.5000000Z"),
    ));
    let folder = tempfile::tempdir().unwrap();
    for (index, (ty, content, _)) in cases.iter().enumerate() {
        let file =
            cna_writers::xnb::to_vec(&Xnb::new(Header::default(), asset(ty, content))).unwrap();
        std::fs::write(folder.path().join(format!("{index:02}.xnb")), file).unwrap();
    }
    for (row, (ty, _, expected)) in cna_testkit::fna_probe(folder.path()).iter().zip(cases) {
        assert_eq!(row["value"], expected, "{ty}: {row}");
    }
}

#[test]
#[ignore = "needs MGCB"]
fn mgcb_reads_the_same_values_from_this_xml_and_from_ours() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = std::process::Command::new(cna_testkit::Peer::Mgcb.path());
    command.current_dir(folder.path()).arg("/outputDir:out");
    let mut expected = Vec::new();
    // MGCB wants a ray's members in its own order, not XNA's.
    for (ty, content, _) in cases().into_iter().filter(|(ty, ..)| *ty != "Framework:Ray") {
        let value = asset(ty, content);
        for text in [document(ty, content), cna_data::write(&value, &[]).unwrap()] {
            let name = format!("{}.xml", expected.len());
            std::fs::write(folder.path().join(&name), text).unwrap();
            command.arg(format!("/build:{name}"));
            expected.push(value.clone());
        }
    }
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
    );
    for (index, value) in expected.iter().enumerate() {
        let theirs = cna_formats::xnb::read(
            &std::fs::read(folder.path().join(format!("out/{index}.xnb"))).unwrap(),
        );
        // As XML, which leaves out the assemblies that enumerations are in.
        assert_eq!(cna_data::write(&theirs.unwrap().root, &[]), cna_data::write(value, &[]));
    }
}
