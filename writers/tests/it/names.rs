//! .NET type names and the readers that they denote.

use cna_formats::xnb::{self, ReaderEntry};
use cna_formats::{Header, Items, Type, TypeName, Value, Xnb};

#[test]
fn nested_names_are_taken_apart_and_put_together() {
    let text = "Game.Entry`1+Reader[[System.Collections.Generic.Dictionary`2[[System.String, mscorlib, Version=2.0.0.0],\
                [Game.Tile[,][], Game]], mscorlib]], Game, Culture=neutral";
    let name: TypeName = text.parse().unwrap();
    assert_eq!(name.to_string(), text);
    assert_eq!(
        (&*name.name, name.assembly.as_deref()),
        ("Game.Entry`1+Reader", Some("Game, Culture=neutral"))
    );
    let tile = &name.arguments[0].arguments[1];
    assert_eq!(
        (&*tile.name, &tile.array_ranks[..], tile.assembly.as_deref()),
        ("Game.Tile", &[2, 1][..], Some("Game"))
    );
    assert!(
        "A`2[B, C[]]"
            .parse::<TypeName>()
            .unwrap()
            .same_type(&"A`2[[B, X],[C[], Y]], Z".parse().unwrap())
    );
    assert_eq!(r"Odd\,Name, Game".parse::<TypeName>().unwrap().name, r"Odd\,Name");
}

#[test]
fn broken_names_are_refused() {
    for text in ["", "A[", "A[[B]", "A]", "A[[B]][[C]]", "A,", "A[[]]"] {
        assert!(text.parse::<TypeName>().is_err(), "{text}");
    }
}

#[test]
fn any_assembly_is_accepted_and_kept() {
    for assembly in [
        "",
        ", mscorlib",
        ", System.Private.CoreLib, Version=9.0.0.0, Culture=neutral, PublicKeyToken=7cec85d7bea7798e",
    ] {
        let name = format!(
            "Microsoft.Xna.Framework.Content.ListReader`1[[System.Int32[]{assembly}]], FNA, Version=24.1.0.0"
        );
        let root = Value::list(Items::new(Type::array(Type::Int32)));
        let xnb = Xnb {
            readers: vec![ReaderEntry { name, version: 0 }],
            ..Xnb::new(Header::default(), root)
        };
        assert_eq!(xnb::read(&cna_writers::xnb::to_vec(&xnb).unwrap()).unwrap(), xnb);
    }
}
