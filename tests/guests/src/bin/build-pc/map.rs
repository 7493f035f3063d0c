//! A program's symbols, from the map that `nasm` writes.

use undercroft_guests::building::listing::{Module, Names};

/// `unpacked` is the executable as it was assembled, and `signature` names code with nothing to relocate if the file
/// is packed.
pub fn module(name: &str, unpacked: &[u8], map: &str, signature: Option<&str>) -> String {
    let (mut section, mut constants, mut places) = ("", Names::default(), Vec::new());
    let number = |digits| usize::from_str_radix(digits, 16);
    for line in map.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["----", "Section", name, _] => section = name,
            [value, name] => constants.places.extend(number(value).map(|value| (value, name.to_owned()))),
            [_, offset, name] if !name.contains(['.', '@']) && !name.ends_with("_start") => {
                places.extend(number(offset).map(|offset| (section == "code", offset, name.to_owned())));
            }
            _ => {}
        }
    }
    let [header, code, data, variables] =
        ["HEADER_BYTES", "CODE_BYTES", "DATA_BYTES", "VARIABLE_BYTES"].map(|name| constants.offset(name));
    let in_image = |(is_code, offset, name)| (if is_code { offset } else { code + offset }, name);
    let mut names = Names { places: places.into_iter().map(in_image).collect(), ..Names::default() };
    if name == "DELVE.EXE" {
        names = names.with_alias("party", "position");
    }
    let file = format!("start = {header:#X}, unpacked = {}", signature.is_some());
    let (image, signature) = (&unpacked[header..], signature.map(|name| names.offset(name)));
    Module { name, site: String::new(), file: &file, image, size: code + data + variables, signature, names }.toml()
}
