//! `#[derive(cna::Asset)]`. The `cna` crate documents it and holds all that it calls.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Attribute, Data, DataEnum, DeriveInput, Error, Fields, Ident, LitStr, Result};

/// Reads a game's own class, struct or enumeration. `docs/game-data.md` has the attributes.
#[proc_macro_derive(Asset, attributes(asset))]
pub fn asset(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let expanded = syn::parse(input).and_then(expand);
    expanded.unwrap_or_else(Error::into_compile_error).into()
}

/// The bodies of the trait's two methods.
struct Bodies {
    declare: TokenStream,
    from_value: TokenStream,
}

#[derive(Default)]
struct Options {
    name: Option<String>,
    reader: Option<String>,
    is_value_type: bool,
}

fn of_asset(attributes: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attributes.iter().filter(|it| it.path().is_ident("asset"))
}

fn options(attributes: &[Attribute]) -> Result<Options> {
    let mut options = Options::default();
    for attribute in of_asset(attributes) {
        attribute.parse_nested_meta(|meta| {
            let text = || Result::Ok(Some(meta.value()?.parse::<LitStr>()?.value()));
            match meta.path.get_ident().map(Ident::to_string).as_deref() {
                Some("name") => options.name = text()?,
                Some("reader") => options.reader = text()?,
                Some("value_type") => options.is_value_type = true,
                _ => return Err(meta.error("expected `name`, `reader` or `value_type`")),
            }
            Ok(())
        })?;
    }
    Ok(options)
}

fn expand(mut input: DeriveInput) -> Result<TokenStream> {
    let (options, ident) = (options(&input.attrs)?, &input.ident);
    let name = options.name.clone().unwrap_or_else(|| ident.unraw().to_string());
    let Bodies { declare, from_value } = match &input.data {
        Data::Struct(data) => record(&input, &data.fields, &name, &options)?,
        Data::Enum(data) if data.variants.iter().all(|it| it.fields.is_empty()) => {
            enumeration(&input.attrs, data, &name)
        }
        Data::Enum(data) => choice(data, &name)?,
        Data::Union(_) => return Err(Error::new_spanned(ident, "a union cannot be an asset")),
    };
    for parameter in input.generics.type_params_mut() {
        parameter.bounds.push(syn::parse_quote!(::cna::Asset));
    }
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        impl #generics ::cna::Asset for #ident #arguments #bounds {
            fn declare(types: &mut ::cna::Types) -> ::cna::formats::Type {
                #declare
            }

            fn from_value(
                value: ::cna::Value,
                context: &mut ::cna::LoadContext<'_>,
            ) -> ::core::result::Result<Self, ::cna::LoadErrorKind> {
                #from_value
            }
        }
    })
}

/// A class or a struct.
fn record(input: &DeriveInput, fields: &Fields, name: &str, options: &Options) -> Result<Bodies> {
    let (mut members, mut values) = (Vec::new(), Vec::new());
    for (field, member) in fields.iter().zip(fields.members()) {
        let mut storage = Some(quote!(Usual));
        for attribute in of_asset(&field.attrs) {
            attribute.parse_nested_meta(|meta| {
                storage = match meta.path.get_ident().map(Ident::to_string).as_deref() {
                    Some("base" | "raw") => Some(quote!(Raw)),
                    Some("tagged") => Some(quote!(Tagged)),
                    Some("skip") => None,
                    _ => return Err(meta.error("expected `base`, `raw`, `tagged` or `skip`")),
                };
                Ok(())
            })?;
        }
        let Some(storage) = storage else {
            values.push(quote!(#member: ::core::default::Default::default()));
            continue;
        };
        let (ty, title) = (&field.ty, format!("{}.{}", input.ident, quote!(#member)));
        members.push(quote!(types.member::<#ty>(#title, ::cna::__derive::Storage::#storage)));
        values.push(quote!(#member: fields.next(#title, context)?));
    }
    let parameters = input.generics.type_params().map(|it| &it.ident);
    let (reader, is_value_type) =
        (options.reader.as_deref().unwrap_or_default(), options.is_value_type);
    Ok(Bodies {
        declare: quote! {
            let arguments = [#(<#parameters as ::cna::Asset>::declare(types)),*];
            types.record::<Self>(#name, #reader, #is_value_type, &arguments, |types| {
                ::std::vec![#(#members),*]
            })
        },
        from_value: quote! {
            let mut fields = ::cna::__derive::Fields::of::<Self>(#name, value, context)?;
            ::core::result::Result::Ok(Self { #(#values),* })
        },
    })
}

/// An enumeration, stored as the integer of its `repr`.
fn enumeration(attributes: &[Attribute], data: &DataEnum, name: &str) -> Bodies {
    let reprs = attributes.iter().filter(|it| it.path().is_ident("repr"));
    let mut reprs = reprs.filter_map(|it| it.parse_args::<Ident>().ok());
    let integer = reprs.find(|it| it != "C").map_or(quote!(i32), |it| quote!(#it));
    let variants = data.variants.iter().map(|it| &it.ident);
    Bodies {
        declare: quote!(types.enumeration::<Self, #integer>(#name)),
        from_value: quote! {
            let number = ::cna::__derive::number(#name, value)?;
            #(if number == Self::#variants as i64 {
                return ::core::result::Result::Ok(Self::#variants);
            })*
            ::core::result::Result::Err(::cna::LoadErrorKind::UnknownMember(#name, number))
        },
    }
}

/// A place that may hold any of several types, as one of a base class or an interface does.
fn choice(data: &DataEnum, name: &str) -> Result<Bodies> {
    let (mut variants, mut types) = (Vec::new(), Vec::new());
    for variant in &data.variants {
        match &variant.fields {
            Fields::Unnamed(fields) if fields.unnamed.len() == 1 => {
                types.push(&fields.unnamed[0].ty)
            }
            _ => {
                let message = "either every variant wraps one type, or none has fields";
                return Err(Error::new_spanned(variant, message));
            }
        }
        variants.push(&variant.ident);
    }
    Ok(Bodies {
        declare: quote! {
            types.choice::<Self>(|types| { #(<#types as ::cna::Asset>::declare(types);)* })
        },
        from_value: quote! {
            #(if ::cna::__derive::is::<#types>(&value, context) {
                return ::cna::Asset::from_value(value, context).map(Self::#variants);
            })*
            ::core::result::Result::Err(::cna::LoadErrorKind::wrong_type(#name, &value))
        },
    })
}
