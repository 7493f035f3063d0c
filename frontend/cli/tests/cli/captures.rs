use crate::{Bench, Outcome};

fn compare(bench: &Bench, line: &str) -> Outcome {
    bench.command(&format!("compare {line}")).output().unwrap().into()
}

#[test]
fn a_planted_pixel_byte_or_register_gives_status_1() {
    let bench = Bench::new();
    bench.run("capture game/PAINT.COM --frames 9 -o a --screenshot a.ppm").ok();
    assert!(compare(&bench, "a a.ppm").ok().ends_with("\nequal\n"));

    let (mut picture, mut memory) = (bench.read("a.ppm"), bench.read("a/MEMDUMP.BIN"));
    picture[15 + 3 * (2 * 320 + 5)] ^= 1;
    memory[0x5_4321] ^= 1;
    bench.write("b.ppm", picture);
    bench.write("MEMDUMP.BIN", memory);
    bench.write("registers.json", bench.text("a/registers.json").replacen("\"0xA000\"", "\"0xA001\"", 1));
    for (file, pointer, place) in [
        ("b.ppm", "/parts/0/regions/0/bounds", "[5,2,1,1]"),
        ("MEMDUMP.BIN", "/parts/0/ranges/0/address", "344865"),
        ("registers.json", "/parts/0/mismatches/0/place", ".es\""),
    ] {
        let found = compare(&bench, &format!("a {file} --json --html page.html")).says(1, "");
        let found: serde_json::Value = serde_json::from_str(&found.stdout).unwrap();
        assert!(found.pointer(pointer).unwrap().to_string().to_lowercase().ends_with(place), "{found}");
        assert!(bench.text("page.html").contains("different"));
    }
    let found = compare(&bench, "b.ppm --against game/PAINT.COM --frames 30 --save-state best.state").says(1, "");
    assert!(found.stdout.contains("best match: at frame 9 ") && bench.path("best.state").exists());
}

#[test]
fn bad_usage_gives_status_2_and_loses_nothing() {
    let bench = Bench::new();
    bench.run("capture game/PAINT.COM --frames 2 -o a").ok();
    bench.run("capture game/PAINT.COM --frames 2 -o game").says(2, "not an earlier capture's");
    bench.run("capture game/PAINT.COM -o b").says(2, "say when to capture");
    bench.run("capture game/PAINT.COM --frames 2 -o b --format ymir").says(2, "not for the machine");
    compare(&bench, "--html a/frame.png a").says(2, "would be lost");
    compare(&bench, "a/frame.png --against game/PAINT.COM --screenshot a/frame.png").says(2, "part of the capture");
    compare(&bench, "a/frame.png a/registers.json").says(2, "cannot be compared");
    compare(&bench, "a a --save-state x").says(2, "need --against");
    compare(&bench, "a/frame.png a --region 0,0,400,1").says(2, "does not lie within");
    compare(&bench, "a a").ok();
}
