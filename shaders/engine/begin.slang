// Starts a pass: copies its frame of arguments from the host's slot to the device. While an
// earlier pass's overflow is unanswered, every dispatch gets zero workgroups instead.
import graphrun;
import pass_addresses;

[numthreads(256, 1, 1)]
void main(uniform PassAddresses pass)
{
    uint word = 4 * (groupId().x * 256 + localIndex());
    if (word >= pass.frameWords)
        return;
    uint4 quad = loadAligned<16>((uint4*)(pass.slotFrame + word));
    if (word < pass.argumentWords && pass.control[STATUS_OVERFLOW] != 0)
        quad = uint4(0);
    storeAligned<16>((uint4*)(pass.frame + word), quad);
}
