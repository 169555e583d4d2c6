// The push constants of the engine's own two kernels, as engine/run/record.c fills them.
module pass_addresses;

public static const uint STATUS_OVERFLOW = 0; // 1 + the index of the latch that overflowed
public static const uint STATUS_LATCHES = 1;

public struct PassAddresses
{
    public uint* frame;
    public uint* control;
    public uint* slotStatus; // the host's copy of `control` for this pass
    public uint* slotFrame;
    public uint frameWords;
    public uint argumentWords;
    public uint latchCount;
    public uint program;
}
