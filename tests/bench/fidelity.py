"""Prints, as a Markdown table, each scene's FLIP error at default settings beside that of its best peer.

    cd tests && /usr/bin/python3 -m bench.fidelity
    cd tests && /usr/bin/python3 -m bench.fidelity --renderer reference --samples 256
"""

import argparse
import statistics

from support import bench, fidelity


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--devices", default="software", help="as for glisk serve; default: software")
    parser.add_argument("--renderer", default="raster", choices=["raster", "reference"], help="default: raster")
    parser.add_argument("--samples", type=int, help="default: glisk's own")
    args = parser.parse_args()
    edits = {"/output/renderer": args.renderer} | ({"/output/samples": args.samples} if args.samples else {})
    print("| Scene | glisk | Best peer | Its error | Ratio |\n|---|---:|---|---:|---:|")
    errors = {}
    with bench.serving(args.devices) as daemon:
        for name in fidelity.NAMES:
            errors[name] = fidelity.error(daemon, name, edits)
            peer, theirs = fidelity.best_peer(name)
            print(f"| {name} | {errors[name]:.4f} | {peer} | {theirs:.4f} | {errors[name] / theirs:.2f} |", flush=True)
    theirs = statistics.mean(fidelity.best_peer(name)[1] for name in errors)
    print(f"| Mean | {statistics.mean(errors.values()):.4f} | | {theirs:.4f} | {fidelity.mean_ratio(errors):.2f} |")
    print(f"\nWorst ratio: {fidelity.worst_ratio(errors):.2f}")


if __name__ == "__main__":
    main()
