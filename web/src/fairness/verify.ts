/** A verifier of docs/fairness.md. It does without `crypto.subtle`, which plain HTTP lacks. */

import { ed25519 } from "@noble/curves/ed25519.js";
import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, concatBytes, hexToBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import { type Chain, dueAtMs } from "./chain";
import { AREAS, DECK, dealFrom, type Hands, SEATS } from "./rules";

export interface Proof {
  format: number;
  tableId: string;
  round: number;
  acePoints: number;
  closesAtMs: number;
  previous: string;
  beacon: { chain: string; round: number; signature: string } | null;
  commitment: string;
  commitmentSignature: string;
  dealerKey: string;
  betCount: number;
  totals: Record<string, number>;
  betsRoot: string;
  seal: string;
  sealSignature: string;
  seed: string;
  turned: string;
  hands: Hands;
}

export type ProofFault = "format" | "commitment" | "seal" | "signature" | "beacon" | "cards";

const hash = (...parts: Uint8Array[]) => sha256(concatBytes(...parts));
const same = (bytes: Uint8Array, hex: string) => bytesToHex(bytes) === hex.toLowerCase();

function uint(length: number, value: number | bigint): Uint8Array {
  return sized(
    length,
    BigInt(value)
      .toString(16)
      .padStart(2 * length, "0"),
  );
}

function sized(length: number, hex: string): Uint8Array {
  const bytes = hexToBytes(hex);
  if (bytes.length !== length) throw new RangeError("wrong length");
  return bytes;
}

/** HMAC_DRBG with SHA-256. Each call of the result is one Generate. */
export function generator(material: Uint8Array): (length: number) => Uint8Array {
  let key: Uint8Array = new Uint8Array(32);
  let value: Uint8Array = new Uint8Array(32).fill(1);
  const update = (round: number, data: Uint8Array) => {
    key = hmac(sha256, key, concatBytes(value, Uint8Array.of(round), data));
    value = hmac(sha256, key, value);
  };
  update(0, material);
  update(1, material);
  return (length) => {
    const output = new Uint8Array(length);
    for (let at = 0; at < length; at += 32) {
      value = hmac(sha256, key, value);
      output.set(value, at);
    }
    update(0, new Uint8Array());
    return output;
  };
}

function shuffle(seed: Uint8Array, commitment: Uint8Array, mix: Uint8Array): string[] {
  const generate = generator(concatBytes(seed, commitment, utf8ToBytes("jiule/1/shuffle"), mix));
  const deck = [...DECK];
  let bytes: number[] = [];
  for (let last = deck.length - 1; last > 0; ) {
    if (!bytes.length) bytes = [...generate(64)].reverse();
    const byte = bytes.pop() as number;
    if (byte >= 256 - (256 % (last + 1))) continue;
    const other = byte % (last + 1);
    [deck[last], deck[other]] = [deck[other], deck[last]];
    last--;
  }
  return deck;
}

/** The checks that a proof fails. A beacon must come from one of the given chains. */
export async function faultsOf(proof: Proof, chains: Chain[]): Promise<ProofFault[]> {
  // Loaded first, so that a failed download is an error and not a false alarm.
  const curve = proof?.beacon ? await import("./beacon") : undefined;
  try {
    const { beacon } = proof;
    const seed = sized(32, proof.seed);
    const commitment = sized(32, proof.commitment);
    const root = sized(32, proof.betsRoot);
    const table = utf8ToBytes(proof.tableId);
    const committed = hash(
      utf8ToBytes("jiule/1/commitment"),
      ...[uint(1, table.length), table, uint(8, proof.round), uint(1, proof.acePoints)],
      ...[uint(8, proof.closesAtMs), sized(32, proof.previous)],
      ...[beacon ? sized(32, beacon.chain) : uint(32, 0), uint(8, beacon?.round ?? 0)],
      hash(utf8ToBytes("jiule/1/seed"), seed),
    );
    const counts = [proof.betCount, ...AREAS.map((area) => proof.totals[area])];
    const sealed = hash(
      ...[utf8ToBytes("jiule/1/seal"), commitment, ...counts.map((n) => uint(8, n)), root],
    );
    const signed = (signature: string, message: string) =>
      ed25519.verify(sized(64, signature), sized(32, message), sized(32, proof.dealerKey), {
        zip215: false,
      });
    const deck = shuffle(seed, commitment, beacon ? hash(sized(48, beacon.signature)) : root);
    const hands = dealFrom(deck);
    const holds: Record<ProofFault, boolean> = {
      format:
        proof.format === 1 &&
        [1, 6].includes(proof.acePoints) &&
        SEATS.every((seat) => proof.hands[seat].length === 2),
      commitment: same(committed, proof.commitment),
      seal: same(sealed, proof.seal),
      signature:
        signed(proof.commitmentSignature, proof.commitment) &&
        signed(proof.sealSignature, proof.seal),
      beacon: !curve || beaconHolds(proof, chains, curve.beaconSigned),
      cards:
        deck[0] === proof.turned &&
        SEATS.every((seat) => hands[seat].join() === proof.hands[seat].join()),
    };
    return (Object.keys(holds) as ProofFault[]).filter((check) => !holds[check]);
  } catch {
    return ["format"];
  }
}

function beaconHolds(
  { beacon, closesAtMs }: Proof,
  chains: Chain[],
  signed: (key: Uint8Array, round: Uint8Array, signature: Uint8Array) => boolean,
): boolean {
  const chain = chains.find((one) => one.hash === beacon?.chain.toLowerCase());
  if (!chain || !beacon) return false;
  const earlyByMs = dueAtMs(chain, beacon.round) - (closesAtMs + 2000);
  const first = earlyByMs >= 0 && (earlyByMs < chain.period * 1000 || beacon.round === 1);
  const key = hexToBytes(chain.public_key);
  return first && signed(key, uint(8, beacon.round), sized(48, beacon.signature));
}

export interface Leaf {
  betId: Uint8Array;
  area: number;
  amount: bigint;
}

/** Follows an inclusion path of RFC 6962 from a bet up to the proof's root. */
export function isUnderSeal(
  proof: Proof,
  bet: Leaf,
  position: number,
  path: Uint8Array[],
): boolean {
  let node = hash(Uint8Array.of(0), bet.betId, uint(1, bet.area), uint(8, bet.amount));
  const siblings = [...path];
  for (let at = position, last = proof.betCount - 1; last > 0; at >>= 1, last >>= 1) {
    if (at === last && at % 2 === 0) continue;
    const sibling = siblings.shift();
    if (!sibling) return false;
    node = hash(Uint8Array.of(1), ...(at % 2 ? [sibling, node] : [node, sibling]));
  }
  return position < proof.betCount && !siblings.length && same(node, proof.betsRoot);
}
