//! XNA's `.contentproj` files.

use cna_pipeline::Result;
use cna_projects::Imported;
use serde_json::json;

use crate::folder::{Folder, code_and_line, items, names, table};

fn project(body: &str) -> String {
    format!(
        "<Project xmlns='http://schemas.microsoft.com/developer/msbuild/2003'>\n{body}</Project>"
    )
}

fn read(folder: &Folder, body: &str) -> Result<Imported> {
    folder.read("Content/Game.contentproj", project(body))
}

#[test]
fn names_links_and_copies_are_honoured() {
    let body = r"<ItemGroup>
        <Compile Include='Art\hero_final%3b2.png'><Name>hero.big</Name></Compile>
        <Compile Include='..\Shared\a.png'><Link>UI\button.png</Link></Compile>
        <Compile Include='..\Shared\b.png'><Link>UI\b.png</Link><Name>renamed</Name></Compile>
        <Compile Include='..\Shared\c.png; d.png' CopyToOutputDirectory='Always' />
        <None Include='Levels\0.txt'><CopyToOutputDirectory>PreserveNewest</CopyToOutputDirectory></None>
        <Content Include='e.txt'><CopyToOutputDirectory>Never</CopyToOutputDirectory></Content>
        <None Include='notes.txt' />
        <Folder Include='Empty\' />
    </ItemGroup>";
    let expected = [
        "Art/hero_final;2.png > Art/hero.big.xnb",
        "../Shared/a.png > UI/button.xnb",
        "../Shared/b.png > UI/renamed.xnb",
        "../Shared/c.png > c.xnb",
        "../Shared/c.png > c.png",
        "d.png > d.xnb",
        "d.png > d.png",
        "Levels/0.txt > Levels/0.txt",
    ];
    assert_eq!(names(&read(&Folder::new(), body).unwrap()), expected);
}

#[test]
fn parameters_references_and_properties_are_read() {
    let folder = Folder::new();
    let body = r"<PropertyGroup><XnaProfile>Reach</XnaProfile><XnaCompressContent>true</XnaCompressContent></PropertyGroup>
      <ItemDefinitionGroup><Compile><Processor>MGTextureProcessor</Processor></Compile></ItemDefinitionGroup>
      <ItemGroup>
        <Reference Include='Microsoft.Xna.Framework.Content.Pipeline.XImporter, Version=4.0.0.0' />
        <Reference Include='Parts'><HintPath>..\lib\Parts.dll</HintPath></Reference>
        <Compile Include='a.png'>
          <ProcessorParameters_ColorKeyColor>0, 255, 0, 255</ProcessorParameters_ColorKeyColor>
        </Compile>
      </ItemGroup>";
    let imported = read(&folder, body).unwrap();
    let item = &items(&imported)[0];
    assert_eq!(item.kind.as_deref(), Some("texture"));
    assert_eq!(table(&item.settings), json!({ "color-key": [0, 255, 0, 255] }));
    let expected = json!({ "profile": "reach", "schema": ["../lib/Parts.dll"], "compress": "lzx", "exif-orientation": false });
    assert_eq!(table(&imported.project.settings), expected);
    assert_eq!(imported.references, [folder.path("lib/Parts.dll")]);
    assert_eq!(imported.project.output, folder.path("Content/bin"));
}

#[test]
fn conditions_choices_and_imports_decide_the_items() {
    let folder = Folder::new();
    let shared = "<Import Project='list.props' />
        <ItemGroup><Compile Include='$(MSBuildThisFileDirectory)s.png' /></ItemGroup>";
    folder.put("Shared/list.props", project(shared));
    let body = r#"<ItemGroup Condition="'$(configuration)|$(Art)' == 'Debug|HD'">
          <Compile Include="$(Art)\a.png" />
          <Compile Include="no.png" Condition="Exists('no.png')" />
        </ItemGroup>
        <PropertyGroup>
          <Configuration Condition=" '$(Configuration)' == '' ">Debug</Configuration>
          <Configuration Condition=" '$(Configuration)' == '' ">Release</Configuration>
          <Unused>$([System.DateTime]::Now)</Unused>
        </PropertyGroup>
        <Choose>
          <When Condition="$(Configuration) == Release"><ItemGroup><Compile Include="no.png" /></ItemGroup></When>
          <Otherwise><PropertyGroup><Art>HD</Art></PropertyGroup></Otherwise>
        </Choose>
        <Import Project="..\shared\LIST.props" />
        <Import Project="$(MSBuildExtensionsPath)\Microsoft\Absent.targets" />
        <Target Name="BeforeBuild"><ItemGroup><Compile Include="no.png" /></ItemGroup></Target>"#;
    let imported = read(&folder, body).unwrap();
    assert_eq!(names(&imported), ["HD/a.png > HD/a.xnb", "../Shared/s.png > s.xnb"]);
    assert_eq!(imported.project.files, ["Game.contentproj", "../Shared/list.props"]);
}

#[test]
fn wildcards_match_in_any_case() {
    let folder = Folder::new();
    for name in ["a.png", "[x]/b.PNG", "[x]/old.png", "[x]/y/c.png", "gone.png", "d.txt"] {
        folder.put(&format!("Art/{name}"), "");
    }
    let body = r"<ItemGroup>
        <Compile Include='..\art\**\*.png' Exclude='..\Art\[X]\o??.png'>
          <Link>Sprites\%(RecursiveDir)%(Filename)%(Extension)</Link>
        </Compile>
        <Compile Remove='..\Art\GONE.png' />
        <Compile Update='..\Art\a.*' Name='first' />
        <Compile Include='Absent\*.png' />
    </ItemGroup>";
    let expected = [
        "../Art/[x]/b.PNG > Sprites/[x]/b.xnb",
        "../Art/[x]/y/c.png > Sprites/[x]/y/c.xnb",
        "../Art/a.png > Sprites/first.xnb",
    ];
    assert_eq!(names(&read(&folder, body).unwrap()), expected);
}

#[test]
fn what_cannot_be_evaluated_is_an_error_at_its_line() {
    let group = |item: &str| format!("<ItemGroup>{item}</ItemGroup>");
    let property = |body: &str| {
        let user = group("<Compile Include='$(A)' />");
        format!("<PropertyGroup>{body}</PropertyGroup>\n{user}")
    };
    for (body, code) in [
        (group("<Compile Include='a' Condition='1 &lt; 2' />"), "msbuild-unsupported"),
        (group("<Compile Include='@(Other)' />"), "msbuild-unsupported"),
        (group("<Compile Include='a' Name='%(Odd)' />"), "msbuild-unsupported"),
        (group("<None Include='a' CopyToOutputDirectory='Yes' />"), "bad-value"),
        (group("<Compile Include='é'></Compil>"), "xml-syntax"),
        (property("<A>$(B.ToUpper())</A>"), "msbuild-unsupported"),
        (property(&"<A>x$(A)$(A)</A>".repeat(60)), "limit"),
        ("<a>".repeat(200_000) + &"</a>".repeat(200_000), "limit"),
    ] {
        let error = read(&Folder::new(), &body).unwrap_err();
        assert_eq!(code_and_line(&error), (code, 2), "{error}");
    }
}

#[test]
fn every_truncation_is_an_error() {
    let folder = Folder::new();
    let text = project("<ItemGroup>\r\n<Compile Include='é.png' /></ItemGroup>");
    for len in 0..text.len() {
        assert!(folder.read("a.contentproj", &text.as_bytes()[..len]).is_err());
    }
}

#[test]
fn referenced_assemblies_and_projects_become_the_schema() {
    let folder = Folder::new();
    let old = r"<PropertyGroup>
        <Configuration Condition=' $(Configuration) == `` '>Debug</Configuration>
        <AssemblyName>DataTypes</AssemblyName></PropertyGroup>
        <PropertyGroup Condition='$(Configuration) == Debug'><OutputPath>bin\x86\Debug\</OutputPath></PropertyGroup>";
    let new = "<PropertyGroup><OutputType>WinExe</OutputType><TargetFramework>net8.0</TargetFramework></PropertyGroup>";
    folder.put("Types/Old.csproj", project(&old.replace('`', "&apos;")));
    folder.put("New/New.csproj", project(new));
    let body = r"<ItemGroup>
        <Reference Include='A'><HintPath>..\lib\A.dll</HintPath></Reference>
        <ProjectReference Include='..\types\old.csproj;..\New\New.csproj;..\Gone\Gone.csproj' />
    </ItemGroup>";
    let imported = read(&folder, body).unwrap();
    let expected =
        ["../lib/A.dll", "../Types/bin/x86/Debug/DataTypes.dll", "../New/bin/Debug/net8.0/New.dll"];
    assert_eq!(table(&imported.project.settings)["schema"], json!(expected));
    assert_eq!(imported.references, [folder.path("lib/A.dll")]);
}

#[test]
fn a_pattern_too_large_to_compile_is_an_error() {
    let pattern = "*a?".repeat(100_000);
    let text = format!("<Project><ItemGroup><None Include='{pattern}'/></ItemGroup></Project>");
    assert_eq!(Folder::new().read("a.contentproj", text).unwrap_err().code(), "bad-pattern");
}
