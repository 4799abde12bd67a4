# Builds, joins and drops many small hashes and strings.
use strict;
use warnings;

my ($total, @recent) = (0);
for my $round (1 .. 120000) {
    my %record = map { ("key$round-$_" => "value " x ($_ + $round % 5)) } 1 .. 6;
    $total += length join ',', map {"$_=$record{$_}"} sort keys %record;
    $recent[$round % 20000] = \%record;
}
print "$total\n";
