//! A proxy on loopback that records each request for this computer, and passes none on.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

const VARIABLES: [&str; 6] = ["HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"];
const THIS_COMPUTER: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];
const REFUSAL: &[u8] = b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";

pub struct Proxy {
    port: u16,
    requests: Receiver<String>,
}

impl Proxy {
    /// Starts the proxy. It ends with the worker.
    pub fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let port = listener.local_addr()?.port();
        let (sender, requests) = mpsc::channel();
        std::thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                // A client that sends nothing, or hangs up, needs no answer.
                let _ = client.set_read_timeout(Some(Duration::from_secs(1)));
                let mut line = String::new();
                let _ = BufReader::new((&client).take(4096)).read_line(&mut line);
                if THIS_COMPUTER.iter().any(|host| line.contains(host)) {
                    let _ = sender.send(line.trim_end().to_owned());
                }
                let _ = client.write_all(REFUSAL);
            }
        });
        Ok(Self { port, requests })
    }

    pub fn env(&self) -> BTreeMap<String, String> {
        VARIABLES.map(|name| (name.to_owned(), format!("http://127.0.0.1:{}", self.port))).into()
    }

    /// Returns the first line of each request since the last call.
    pub fn new_requests(&self) -> Vec<String> {
        self.requests.try_iter().collect()
    }
}
