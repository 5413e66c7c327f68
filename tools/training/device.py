"""The --device flag of the tools that use PyTorch."""

import argparse

import torch

EXIT_NO_DEVICE = 3


def add_device_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", choices=["auto", "cpu", "gpu"], default="auto", help="to use")


def has_bf16(device: torch.device) -> bool:
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


def choose_device(parser: argparse.ArgumentParser, name: str) -> torch.device:
    if name != "cpu" and torch.cuda.is_available():
        return torch.device("cuda")
    if name == "gpu":
        parser.exit(EXIT_NO_DEVICE, "error: PyTorch finds no usable GPU\n")
    return torch.device("cpu")
