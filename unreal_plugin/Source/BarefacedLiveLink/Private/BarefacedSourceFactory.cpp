#include "BarefacedSourceFactory.h"

#include "BarefacedSource.h"

FText UBarefacedSourceFactory::GetSourceDisplayName() const
{
	return FText::FromString(TEXT("Barefaced"));
}

FText UBarefacedSourceFactory::GetSourceTooltip() const
{
	return FText::FromString(TEXT("Receives Barefaced's OSC stream, at the endpoint in Project Settings."));
}

TSharedPtr<ILiveLinkSource> UBarefacedSourceFactory::CreateSource(const FString& ConnectionString) const
{
	return MakeShared<FBarefacedSource>(ConnectionString);
}
