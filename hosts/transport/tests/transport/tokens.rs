//! Who is let in.

use std::time::Duration;

use backspin_transport::{Connection, Ending, ListenerEvent, Token, TokenError};

use crate::pair::*;

#[test]
fn a_token_with_a_wrong_secret_is_refused_and_the_right_one_still_works() {
    let mut listener = listener();
    let right = token(&listener, 7);
    let mut text = right.to_string().into_bytes();
    text[12] = if text[12] == b'A' { b'B' } else { b'A' };
    let wrong: Token = str::from_utf8(&text).unwrap().parse().unwrap();
    assert_eq!(refusal(&mut listener, &wrong), Ending::TokenUnknown);
    assert!(listener.issuer().is_valid(&right) && !listener.issuer().is_valid(&wrong));
}

#[test]
fn a_client_keeps_its_token_from_a_server_that_did_not_issue_it() {
    let (mut issuing, mut other) = (listener(), listener());
    let token = token(&issuing, 7);
    assert_eq!(refusal(&mut other, &token), Ending::OtherServer);
    let mut client = Connection::open(issuing.address(), &token).unwrap();
    assert_eq!(admit(&mut issuing, &mut client, 7), [ListenerEvent::Connected(7)]);
}

#[test]
fn an_expired_token_is_refused() {
    let mut listener = listener();
    let token = listener.issuer().issue(7, Duration::ZERO).unwrap();
    assert_eq!(refusal(&mut listener, &token), Ending::TokenExpired);
}

#[test]
fn a_token_is_refused_a_second_time_whether_or_not_its_player_is_still_there() {
    let mut listener = listener();
    let token = listener.issuer().issue(7, Duration::MAX).unwrap();
    let mut first = Connection::open(listener.address(), &token).unwrap();
    admit(&mut listener, &mut first, 7);
    assert_eq!(refusal(&mut listener, &token), Ending::TokenUsed);
    exchange(&mut listener, &mut first, 7);

    drop(first);
    until(|| listener.receive().contains(&ListenerEvent::Disconnected(7, Ending::Closed)));
    // Many later tokens do not push it out of the server's memory.
    (0..5000).for_each(|player| drop(listener.issuer().issue(player, HOUR)));
    assert_eq!(refusal(&mut listener, &token), Ending::TokenUsed);
}

#[test]
fn a_new_token_takes_its_player_over_from_the_old_connection() {
    let mut listener = listener();
    let mut old = connect(&mut listener, 7);
    let mut new = Connection::open(listener.address(), &token(&listener, 7)).unwrap();
    let events = [ListenerEvent::Disconnected(7, Ending::Replaced), ListenerEvent::Connected(7)];
    assert_eq!(admit(&mut listener, &mut new, 7), events);
    until(|| old.receive().count() == 0 && old.ending().is_some());
    assert_eq!(old.ending(), Some(Ending::Replaced));
    exchange(&mut listener, &mut new, 7);
}

#[test]
fn a_token_survives_being_wrapped_and_a_cut_one_is_named() {
    let token = token(&listener(), 7);
    let text = token.to_string();
    let wrapped = format!("  {}\r\n{}\r\n", &text[..76], &text[76..]);
    assert_eq!(wrapped.parse::<Token>().unwrap().to_string(), text);
    for len in 0..text.len() {
        let cause = if len < 10 { TokenError::NotAToken } else { TokenError::Damaged };
        assert_eq!(text[..len].parse::<Token>().unwrap_err(), cause, "{len}");
    }
    assert_eq!(format!("{token:?}"), "Token { .. }");
}
