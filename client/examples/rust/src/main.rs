//! Leads a target, then fires a volley on each tick. Usage: turret [ADDRESS]

use std::time::Duration;
use tonic::transport::{Channel, Endpoint};

// Keep the prefix: `pb::Box` would hide Rust's own.
#[allow(clippy::all)]
mod pb {
    tonic::include_proto!("deadeye.v1");
}

type Aim = pb::aim_service_client::AimServiceClient<Channel>;

const TICK_SECONDS: f64 = 1.0 / 30.0;
// Three targets, as x, y, z. The last is out of reach.
const POSITIONS: [f64; 9] = [40.0, 0.0, 10.0, -25.0, 5.0, 30.0, 500.0, 0.0, 0.0];
const VELOCITIES: [f64; 9] = [0.0, 0.0, 5.0, 3.0, 0.0, -2.0, 1.0, 0.0, 0.0];

fn shell() -> Option<pb::Projectile> {
    Some(pb::Projectile {
        launch: Some(pb::projectile::Launch::Speed(30.0)),
        ..Default::default()
    })
}

fn vec3(x: f64, y: f64, z: f64) -> Option<pb::Vec3> {
    Some(pb::Vec3 { x, y, z })
}

async fn lead_target(aim: &mut Aim) -> tonic::Result<()> {
    let request = pb::ComputeInterceptRequest {
        projectile: shell(),
        shooter: Some(pb::Shooter {
            barrel_length: 1.5,
            ..Default::default()
        }),
        target: Some(pb::Target {
            position: vec3(40.0, 0.0, 10.0),
            velocity: vec3(0.0, 0.0, 5.0),
            ..Default::default()
        }),
        ..Default::default()
    };
    match aim
        .compute_intercept(request)
        .await?
        .get_ref()
        .solutions
        .first()
    {
        Some(shot) => println!(
            "turret: yaw {:.4} pitch {:.4} time {:.4}",
            shot.yaw_degrees, shot.pitch_degrees, shot.flight_time
        ),
        None => println!("turret: no shot"),
    }
    Ok(())
}

async fn fire_volley(aim: &mut Aim, tick: u32) -> tonic::Result<()> {
    let now = f64::from(tick) * TICK_SECONDS;
    let request = pb::ComputeVolleyRequest {
        projectile: shell(),
        target_positions: POSITIONS
            .iter()
            .zip(VELOCITIES)
            .map(|(start, speed)| start + speed * now)
            .collect(),
        target_velocities: VELOCITIES.to_vec(),
        ..Default::default()
    };
    let volley = aim.compute_volley(request).await?.into_inner();
    for (row, (outcome, v)) in volley
        .outcomes()
        .zip(volley.launch_velocities.chunks(3))
        .enumerate()
    {
        if outcome == pb::Outcome::Hit {
            println!(
                "tick {tick} target {row}: launch {:.4} {:.4} {:.4}",
                v[0], v[1], v[2]
            );
        } else {
            println!("tick {tick} target {row}: no shot");
        }
    }
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let address = std::env::args().nth(1).unwrap_or("127.0.0.1:50051".into());
    let endpoint =
        Endpoint::from_shared(format!("http://{address}"))?.timeout(Duration::from_secs(5));
    let mut aim = Aim::connect(endpoint).await?;
    lead_target(&mut aim).await?;
    for tick in 0..3 {
        fire_volley(&mut aim, tick).await?;
    }
    Ok(())
}
