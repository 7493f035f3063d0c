use undercroft_machine::MouseButton;

use super::*;

const SCREEN: (u16, u16) = (320, 200);

fn told(bytes: &[u8]) -> Keyboard {
    let mut keyboard = Keyboard::default();
    tell(&mut keyboard, bytes, 0);
    keyboard
}

fn tell(keyboard: &mut Keyboard, bytes: &[u8], now: u64) {
    bytes.iter().for_each(|&byte| keyboard.receive(byte, now).unwrap());
}

fn heard(keyboard: &mut Keyboard) -> Vec<u8> {
    let next = || {
        keyboard.start_sending(0);
        keyboard.finish_sending()
    };
    std::iter::from_fn(next).take(1000).collect()
}

#[test]
fn keys_send_their_codes_once_each_way() {
    let mut keyboard = Keyboard::default();
    for (key, down) in
        [(Key::Escape, true), (Key::Escape, true), (Key::Escape, false), (Key::F12, true), (Key::KpEnter, true)]
    {
        keyboard.key(key, down);
    }
    keyboard.type_character(b'?');
    keyboard.type_character(3);
    assert_eq!(heard(&mut keyboard), [1, 0x81, 0x72, 0x2A, 0x35, 0xB5, 0xAA, 0x1D, 0x2E, 0xAE, 0x9D]);
}

#[test]
fn a_reset_restores_the_modes_and_answers_after_the_self_test() {
    let mut keyboard = told(&[0x12, 0x80, 0x01]);
    assert_eq!(heard(&mut keyboard), b"");
    keyboard.wake(keyboard.timer().unwrap());
    keyboard.mouse.move_by(1, 2);
    assert_eq!(heard(&mut keyboard), [0xF1, 0xF8, 1, 2]);
}

#[test]
fn relative_motion_is_split_held_to_the_threshold_and_kept_in_order_with_clicks() {
    let mut keyboard = told(&[0x0B, 5, 5, 0x0F, 0x13]);
    keyboard.mouse.move_by(200, 3);
    keyboard.mouse.press(MouseButton::Left, true);
    keyboard.mouse.move_by(4, 0);
    assert_eq!(heard(&mut keyboard), b"");
    tell(&mut keyboard, &[0x11], 0);
    assert_eq!(heard(&mut keyboard), [0xF8, 127, 0xFD, 0xF8, 73, 0, 0xFA, 0, 0]);
    keyboard.mouse.move_by(1, 0);
    assert_eq!(heard(&mut keyboard), [0xFA, 5, 0]);
}

#[test]
fn a_pointer_that_stops_at_the_edges_lands_on_the_pixel_from_anywhere() {
    let mut keyboard = Keyboard::default();
    let mut follow = |from: [i32; 2], [x, y]: [u32; 2], now: u64| {
        keyboard.mouse.move_to(x, y, SCREEN, now);
        let packets = heard(&mut keyboard);
        let step = |[x, y]: [i32; 2], packet: &[u8]| {
            [(x + i32::from(packet[1] as i8)).clamp(0, 319), (y + i32::from(packet[2] as i8)).clamp(0, 199)]
        };
        (packets.chunks(3).fold(from, step), packets.len() / 3)
    };
    assert_eq!(follow([319, 199], [300, 150], 0), ([300, 150], 10));
    assert_eq!(follow([300, 150], [290, 160], 100_000), ([290, 160], 1));
    assert_eq!(follow([251, 51], [0, 999], CYCLES_PER_SECOND).0, [0, 199]);
}

#[test]
fn the_absolute_position_is_scaled_limited_and_reported_on_request_or_click() {
    let mut keyboard = told(&[0x09, 1, 0x3F, 0, 199, 0x0C, 2, 1, 0x0E, 0, 0, 10, 0, 10, 0x07, 1]);
    keyboard.mouse.move_by(9, 500);
    keyboard.mouse.press(MouseButton::Left, true);
    keyboard.mouse.press(MouseButton::Left, false);
    keyboard.mouse.move_to(300, 20, SCREEN, 0);
    assert_eq!(heard(&mut keyboard), [0xF7, 4, 0, 14, 0, 199]);
    tell(&mut keyboard, &[0x0D, 0x88], 0);
    assert_eq!(heard(&mut keyboard), [0xF7, 8, 1, 44, 0, 20, 0xF6, 0x09, 1, 0x3F, 0, 199, 0, 0]);
}

#[test]
fn the_mouse_can_be_cursor_keys_or_joystick_triggers() {
    let mut keyboard = told(&[0x0A, 4, 4]);
    keyboard.mouse.move_by(-9, 4);
    keyboard.mouse.press(MouseButton::Right, true);
    assert_eq!(heard(&mut keyboard), [0x4B, 0xCB, 0x4B, 0xCB, 0x50, 0xD0, 0x75]);
    tell(&mut keyboard, &[0x14, 0x16], 0);
    keyboard.mouse.move_by(50, 0);
    keyboard.mouse.press(MouseButton::Right, false);
    assert_eq!(heard(&mut keyboard), [0xFD, 0, 0x80, 0xFF, 0]);
}

#[test]
fn the_clock_keeps_fields_that_are_not_bcd_and_knows_leap_years() {
    let mut keyboard = told(&[0x1B, 0x88, 0x02, 0x28, 0x23, 0x59, 0x00, 0x1B, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0x58]);
    tell(&mut keyboard, &[0x1C], 3 * CYCLES_PER_SECOND);
    assert_eq!(heard(&mut keyboard), [0xFC, 0x88, 0x02, 0x29, 0, 0, 1]);
}

#[test]
fn memory_loads_and_reads_back_but_does_not_run() {
    let mut keyboard = told(&[0x20, 0, 0xB0, 2, 0x12, 0x34, 0x21, 0, 0xB1, 0x22, 0]);
    assert_eq!(heard(&mut keyboard), [0xF6, 0x20, 0x34, 0, 0, 0, 0, 0]);
    assert!(keyboard.receive(0xB0, 0).is_err());
}
