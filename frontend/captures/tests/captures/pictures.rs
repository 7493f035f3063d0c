use undercroft::{Frame, encode_png};
use undercroft_captures::{CompareOptions, Verdict, compare, open_picture};

use crate::{Bench, plain, says};

fn picture(width: usize, height: usize, colour: impl Fn(usize, usize) -> u32) -> Vec<u8> {
    let pixels = (0..width * height).map(|place| colour(place % width, place / width)).collect();
    encode_png(&Frame { width, height, pixels }).unwrap()
}

fn stripes(x: usize, y: usize) -> u32 {
    ((x + y) % 4 * 0x20_3040) as u32
}

#[test]
fn regions_tolerance_and_masks() {
    let bench = Bench::default();
    let a = bench.write("a.png", picture(320, 200, stripes));
    let b = bench.write("b.png", picture(320, 200, |x, y| stripes(x, y) + 5 * u32::from((x, y) == (230, 40))));
    let with = |regions: &[&str], tolerance| {
        let regions = regions.iter().map(|region| region.parse().unwrap()).collect();
        compare(&a, &b, &CompareOptions { regions, tolerance, masks: Some(bench.path("masks")), ..Default::default() })
    };
    says(&with(&["viewport"], 0).unwrap(), Verdict::Equal, "0 of 30464");
    says(&with(&["full"], 5).unwrap(), Verdict::Equal, "largest 5");
    says(&with(&["viewport", "side_column"], 4).unwrap(), Verdict::Different, "1 of 19200 pixels differ (0.0052%)");
    let mask = open_picture(&bench.path("masks/capture0000.region0001.a.png.side_column.mask.png")).unwrap();
    let red: Vec<_> = (0..mask.pixels.len()).filter(|&place| mask.pixels[place] != 0xFF_FFFF).collect();
    assert_eq!((red, mask.pixels[40 * 96 + 6]), (vec![40 * 96 + 6], 0xFF_0000));
    assert!(with(&["300,0,21,1"], 0).is_err_and(|error| error.to_string().contains("does not lie within")));
}

#[test]
fn only_an_exact_doubling_is_equal() {
    let bench = Bench::default();
    let native = bench.write("native.png", picture(320, 224, stripes));
    let doubled = |odd| picture(640, 448, |x, y| stripes(x / 2, y / 2) ^ u32::from(odd == Some((x, y))));
    says(&plain(&bench.write("b.png", doubled(None)), &native), Verdict::Equal, "doubled");
    says(&plain(&native, &bench.write("b.png", doubled(Some((21, 7))))), Verdict::Different, "within 10,3,1,1");
    says(&plain(&native, &bench.write("b.png", picture(320, 200, stripes))), Verdict::Different, "B is 320x200");
}

#[test]
fn a_blank_picture_matches_nothing_by_mapping() {
    let bench = Bench::default();
    let (a, blank) = (bench.write("a.png", picture(8, 8, stripes)), bench.write("b.png", picture(8, 8, |_, _| 0)));
    let mapped = CompareOptions { map_palette: true, ..CompareOptions::default() };
    says(&compare(&a, &blank, &mapped).unwrap(), Verdict::Different, "48 of 64");
    says(&compare(&blank, &a, &mapped).unwrap(), Verdict::Different, "48 of 64");
}

#[test]
fn text_stays_text_on_the_page() {
    let bench = Bench::default();
    let a = bench.write("a.json", r#"{"<img src=x>": "</td><script>alert(1)</script>"}"#);
    let page = plain(&a, &bench.write("b.json", r#"{"<img src=x>": 1}"#)).html().unwrap();
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script") && !page.contains("<img"));
}
